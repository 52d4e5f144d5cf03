import { Link, useLocation, useNavigate } from "react-router";
import { api, basedOn, isGone, paged, quiet } from "@/api/client";
import { count } from "@/text/format";
import { dirOf } from "@/text/scripts";
import { Badge } from "@/ui/Badge";
import { Card } from "@/ui/Card";
import { Ask } from "@/ui/dialogs";
import { Time } from "@/ui/figures";
import { useAddress } from "@/ui/filters";
import { Checkbox } from "@/ui/forms";
import { Page } from "@/ui/Page";
import { Loaded } from "@/ui/states";
import { PagedTable } from "@/ui/Table";
import { SourceText } from "./SourceText";

export function SourcePage() {
  // Not the router's parameter, in which an id's own "%2F" has become a slash.
  const path = { source_id: decodeURIComponent(useLocation().pathname.split("/")[2] ?? "") };
  const address = useAddress();
  const navigate = useNavigate();
  const query = { version: Number(address.get("version")) || undefined };
  const source = api.useQuery("get", "/v1/sources/{source_id}", { params: { path, query } });
  const newest = api.useQuery("get", "/v1/sources/{source_id}", { params: { path, query: {} } });
  const versions = api.useInfiniteQuery("get", "/v1/sources/{source_id}/versions", { params: { path } }, paged);
  const save = api.useMutation("put", "/v1/sources/{source_id}", {
    onSuccess: () => address.set("version", undefined),
  });
  const remove = api.useMutation("delete", "/v1/sources/{source_id}", {
    ...quiet,
    onSuccess: () => navigate("/sources"),
  });
  const latest = versions.data?.pages[0]?.items[0]?.version;

  const actions = source.data && !isGone(source.error) && (
    <>
      <Ask
        button="Delete"
        title="Delete this source?"
        submit="Delete it"
        action={remove}
        input={(values) => ({ params: { path, query: { erase: !!values.text("erase") } } })}
      >
        <p>New jobs can no longer name it. The versions that jobs pinned stay until those jobs are erased.</p>
        <Checkbox name="erase" label="Erase those versions too" hint="Their jobs can then show no evidence." />
      </Ask>
      {newest.data && !isGone(newest.error) && (
        <Loaded query={newest}>
          {(newest) => (
            <Ask
              button="Edit"
              className="primary"
              title="Edit the source"
              submit="Save as a new version"
              action={save}
              input={(values) => ({
                params: { path },
                ...basedOn(newest.version),
                body: { title: values.optional("title"), text: values.text("text") },
              })}
            >
              <SourceText initial={source.data.text} title={source.data.title} replaces={newest.text} />
            </Ask>
          )}
        </Loaded>
      )}
    </>
  );
  return (
    <Page title={path.source_id} parent={{ to: "/sources", title: "Sources" }} actions={actions}>
      <div className="columns with-aside">
        <div className="stack">
          <Loaded query={source}>
            {({ version, title, text }) => (
              <Card
                title={`Version ${version}`}
                aside={latest && latest > version && <Badge label="flagged">Version {latest} is newer</Badge>}
              >
                {title && <h3 dir={dirOf(title)}>{title}</h3>}
                <p className="text" dir={dirOf(text)}>
                  {text}
                </p>
              </Card>
            )}
          </Loaded>
        </div>
        {!isGone(versions.error) && (
          <Card title="Versions" flush>
            <PagedTable
              query={versions}
              columns={[
                {
                  name: "Version",
                  cell: ({ version }) => <Link to={address.link("version", `${version}`)}>Version {version}</Link>,
                },
                { name: "Characters", kind: "number", cell: (row) => count(row.characters) },
                { name: "Saved", kind: "number", cell: (row) => <Time at={row.created_at} /> },
              ]}
            />
          </Card>
        )}
      </div>
    </Page>
  );
}
