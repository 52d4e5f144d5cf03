import { Link, useNavigate, useParams } from "react-router";
import { api, quiet } from "@/api/client";
import { count } from "@/text/format";
import { Card } from "@/ui/Card";
import { Ask } from "@/ui/dialogs";
import { Checkbox } from "@/ui/forms";
import { Page } from "@/ui/Page";
import { Empty, Loaded } from "@/ui/states";
import { Table } from "@/ui/Table";
import { sourcePath } from "@/verdicts/SourcePane";
import { AddDocuments } from "./AddDocuments";

export function CollectionPage() {
  const path = { collection: useParams().name ?? "" };
  const navigate = useNavigate();
  const documents = api.useQuery("get", "/v1/collections/{collection}/documents", { params: { path } });
  const remove = api.useMutation("delete", "/v1/collections/{collection}", {
    ...quiet,
    onSuccess: () => navigate("/sources"),
  });

  const actions = documents.data && (
    <>
      <Ask
        button="Delete"
        title="Delete this collection?"
        submit="Delete it"
        action={remove}
        input={(values) => ({ params: { path, query: { erase: !!values.text("erase") } } })}
      >
        <p>Its documents are deleted too. The versions that jobs pinned stay until those jobs are erased.</p>
        <Checkbox name="erase" label="Erase those versions too" hint="Their jobs can then show no evidence." />
      </Ask>
      <AddDocuments collection={path.collection} />
    </>
  );
  const about = (
    <>
      A job or a request to the gateway is checked against all of these if it names this as its <code>collection</code>.
    </>
  );
  return (
    <Page title={path.collection} about={about} parent={{ to: "/sources", title: "Sources" }} actions={actions}>
      <Card flush>
        <Loaded query={documents}>
          {({ items }) => (
            <Table
              rows={items}
              empty={<Empty title="No documents" />}
              columns={[
                {
                  name: "Document",
                  kind: "main",
                  cell: (row) => <Link to={sourcePath(row.source_id)}>{row.name}</Link>,
                },
                { name: "Version", kind: "number", cell: (row) => row.version },
                { name: "Characters", kind: "number", cell: (row) => count(row.characters) },
              ]}
            />
          )}
        </Loaded>
      </Card>
    </Page>
  );
}
