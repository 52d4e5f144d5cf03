import { useMutation, useQuery } from "@tanstack/react-query";
import { api, basedOn, http, readAll, type Schemas } from "@/api/client";
import { Only } from "@/api/rights";
import { formOf, pathOf } from "@/text/files";
import { plural } from "@/text/format";
import { NotesDialog } from "@/ui/buttons";
import { Ask } from "@/ui/dialogs";
import { Input, type Values } from "@/ui/forms";
import { Loaded, Notice } from "@/ui/states";

type Collection = Schemas["CollectionSummary"];

const DOCUMENT = /\.(pdf|docx|x?html?|md|markdown|mdx|te?xt|rst|adoc|csv|tsv|json|ya?ml)$/i;
const HIDDEN = /\/(\.|~\$|__MACOSX)/;
const NAMED = 5;

const filesIn = ({ data }: Values, field: string) =>
  data.getAll(field).filter((file): file is File => file instanceof File && file.name !== "");

const firstOf = (names: string[]) => names.slice(0, NAMED).join(", ") + (names.length > NAMED ? " and more" : "");

/** The chosen files with the documents of the chosen folder, and the names of its other files. */
function chosen(values: Values) {
  const inFolder = filesIn(values, "folder").filter((file) => !HIDDEN.test(file.webkitRelativePath));
  const { documents = [], others = [] } = Object.groupBy(inFolder, ({ name }) =>
    DOCUMENT.test(name) ? "documents" : "others",
  );
  return { files: [...filesIn(values, "files"), ...documents], others: others.map(({ name }) => name) };
}

/** Sends them, unless the collection is no longer as it was `seen`. Gives notes on what was left out. */
async function upload({ values, seen }: { values: Values; seen?: Collection }) {
  const { files, others } = chosen(values);
  if (!files.length) throw new Error("Choose some files, or a folder that has documents.");
  const { data } = await http.POST("/v1/collections/{collection}/files", {
    params: { path: { collection: values.text("name").trim() } },
    ...basedOn(seen?.version),
    body: formOf(files),
  });
  return [
    ...(data?.notes ?? []),
    ...(others.length ? [`Files of other kinds were not read: ${firstOf(others)}.`] : []),
  ];
}

export function AddDocuments({ collection }: { collection?: string }) {
  const known = useQuery({
    queryKey: ["collections"],
    queryFn: () => readAll((page) => http.GET("/v1/collections", page)),
  });
  return (
    <Only right="admin">
      <Loaded query={known}>{(known) => <Upload collection={collection} known={known} />}</Loaded>
    </Only>
  );
}

function Upload({ collection, known }: { collection?: string; known: Collection[] }) {
  const add = useMutation({ mutationFn: upload });
  const named = (values: Values) => known.find(({ name }) => name === values.text("name").trim());

  function preview(values: Values) {
    const seen = named(values);
    return seen && <Replaced collection={seen} files={chosen(values).files} />;
  }

  return (
    <>
      <Ask
        button="Upload documents"
        title="Upload documents to a collection"
        submit="Upload"
        action={add}
        input={(values) => ({ values, seen: named(values) })}
        preview={preview}
      >
        <Input
          label="Collection"
          name="name"
          required
          maxLength={60}
          pattern="[A-Za-z0-9][A-Za-z0-9._\-]*"
          title="Only A to Z, digits, dots and dashes."
          defaultValue={collection}
          readOnly={!!collection}
          hint="Letters, digits, dots and dashes. A file takes the place of one of the same name."
        />
        <Input label="Files" name="files" type="file" multiple hint="PDF, Word, HTML, Markdown or text." />
        <Input label="Or a folder" name="folder" type="file" {...{ webkitdirectory: "" }} />
      </Ask>
      <NotesDialog notes={add.data} onClose={add.reset} />
    </>
  );
}

/** Says which documents these files would take the place of. */
function Replaced({ collection: { name, version }, files }: { collection: Collection; files: File[] }) {
  const params = { path: { collection: name }, query: { version } };
  const documents = api.useQuery("get", "/v1/collections/{collection}/documents", { params });
  const paths = new Set(files.map(pathOf));
  return (
    <Loaded query={documents}>
      {({ items }) => {
        const replaced = items.map(({ name }) => name).filter((name) => paths.has(name));
        return (
          replaced.length > 0 && (
            <Notice label="flagged" title={`This replaces ${plural(replaced.length, "document")} of ${name}`}>
              {firstOf(replaced)}
            </Notice>
          )
        );
      }}
    </Loaded>
  );
}
