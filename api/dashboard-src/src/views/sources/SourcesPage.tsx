import { Link, useNavigate } from "react-router";
import { api, paged } from "@/api/client";
import { count } from "@/text/format";
import { Card } from "@/ui/Card";
import { Ask } from "@/ui/dialogs";
import { Time } from "@/ui/figures";
import { Input } from "@/ui/forms";
import { Page } from "@/ui/Page";
import { Empty } from "@/ui/states";
import { PagedTable } from "@/ui/Table";
import { sourcePath } from "@/verdicts/SourcePane";
import { AddDocuments } from "./AddDocuments";
import { Collections } from "./Collections";
import { SourceText } from "./SourceText";

export function SourcesPage() {
  const navigate = useNavigate();
  const sources = api.useInfiniteQuery("get", "/v1/sources", {}, paged);
  const create = api.useMutation("post", "/v1/sources", { onSuccess: ({ id }) => navigate(sourcePath(id)) });
  const add = (
    <Ask
      button="Add a source"
      className="primary"
      title="Add a source"
      submit="Save"
      action={create}
      input={(values) => ({
        body: { id: values.text("id").trim(), title: values.optional("title"), text: values.text("text") },
      })}
    >
      <Input label="Id" name="id" required maxLength={200} pattern="[^.\/][^\/]*" hint="No slash, and no dot first." />
      <SourceText />
    </Ask>
  );
  return (
    <Page
      title="Sources"
      about="An edit is a new version, and each job keeps the versions that it used."
      actions={
        <>
          <AddDocuments />
          {add}
        </>
      }
    >
      <Collections />
      <Card flush>
        <PagedTable
          query={sources}
          empty={
            <Empty title="No stored sources">
              Store a document once, then name it in <code>source_ids</code> instead of sending it with each answer.
            </Empty>
          }
          columns={[
            { name: "Id", kind: "main", cell: ({ id }) => <Link to={sourcePath(id)}>{id}</Link> },
            { name: "Version", kind: "number", cell: (source) => source.version },
            { name: "Characters", kind: "number", minor: true, cell: (source) => count(source.characters) },
            { name: "Saved", cell: (source) => <Time at={source.created_at} /> },
          ]}
        />
      </Card>
    </Page>
  );
}
