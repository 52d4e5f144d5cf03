import { useState } from "react";
import { Link } from "react-router";
import { api, paged, readOnce } from "@/api/client";
import { useMay } from "@/api/rights";
import { changesBetween, type Settings, withChanges } from "@/text/changes";
import { Badge } from "@/ui/Badge";
import { Card } from "@/ui/Card";
import { Time } from "@/ui/figures";
import { useAddress } from "@/ui/filters";
import { Form } from "@/ui/forms";
import { Loaded, Notice } from "@/ui/states";
import { PagedTable } from "@/ui/Table";
import { ApplyDialog } from "./ApplyDialog";
import { PolicyControls, readPolicy } from "./PolicyControls";
import { usePolicyFields } from "./policyFields";

export function Policy() {
  const address = useAddress();
  const query = { version: Number(address.get("version")) || undefined };
  const shown = api.useQuery("get", "/v1/policy", { params: { query } }, readOnce);
  const versions = api.useInfiniteQuery("get", "/v1/policy/versions", {}, paged);
  const fields = usePolicyFields();
  const [draft, setDraft] = useState<Settings>();
  const mayApply = useMay("admin");

  /** A version that was chosen is stored whole. Otherwise only what was edited here changes. */
  const edit = (inForce: Settings) =>
    query.version ? { ...draft } : withChanges(inForce, changesBetween(shown.data?.policy ?? {}, draft ?? {}));

  function showApplied() {
    setDraft(undefined);
    if (query.version) address.set("version", undefined);
    else void shown.refetch();
  }

  const inForce = versions.data?.pages[0]?.items[0]?.version ?? 0;
  return (
    <div className="columns with-aside">
      <div className="stack">
        <Loaded query={shown}>
          {({ version, policy }) => (
            <Loaded query={fields}>
              {(fields) => (
                <Form
                  key={version}
                  submit="See what would change"
                  disabled={!mayApply}
                  onSubmit={(values) => setDraft(readPolicy(fields, values))}
                >
                  {version < inForce && (
                    <Notice label="flagged" title={`This is version ${version}`}>
                      Version {inForce} is in force.{" "}
                      {query.version
                        ? "Applying this one stores it again as the next."
                        : "Applying changes only what you edit here."}
                    </Notice>
                  )}
                  <fieldset className="stack" disabled={!mayApply}>
                    <PolicyControls fields={fields} policy={policy} />
                  </fieldset>
                </Form>
              )}
            </Loaded>
          )}
        </Loaded>
      </div>
      <Card title="Versions" flush>
        <PagedTable
          query={versions}
          columns={[
            {
              name: "Version",
              cell: ({ version }) => (
                <>
                  <Link to={address.link("version", `${version}`)}>Version {version}</Link>{" "}
                  {version === inForce && <Badge label="active">In force</Badge>}
                </>
              ),
            },
            { name: "Stored", kind: "number", cell: (row) => <Time at={row.created_at} /> },
          ]}
        />
      </Card>
      {draft && <ApplyDialog edit={edit} onApplied={showApplied} onClose={() => setDraft(undefined)} />}
    </div>
  );
}
