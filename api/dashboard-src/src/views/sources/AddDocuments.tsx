import { useMutation } from "@tanstack/react-query";
import { http } from "@/api/client";
import { formOf } from "@/text/files";
import { NotesDialog } from "@/ui/buttons";
import { Ask } from "@/ui/dialogs";
import { Input, type Values } from "@/ui/forms";

const DOCUMENT = /\.(pdf|docx|x?html?|md|markdown|mdx|te?xt|rst|adoc|csv|tsv|json|ya?ml)$/i;
const HIDDEN = /\/(\.|~\$|__MACOSX)/;
const NAMED = 5;

const filesIn = ({ data }: Values, field: string) =>
  data.getAll(field).filter((file): file is File => file instanceof File && file.name !== "");

/** Sends the chosen files, and the documents of the chosen folder. Gives notes on what was left out. */
async function upload(values: Values) {
  const inFolder = filesIn(values, "folder").filter((file) => !HIDDEN.test(file.webkitRelativePath));
  const files = [...filesIn(values, "files"), ...inFolder.filter(({ name }) => DOCUMENT.test(name))];
  if (!files.length) throw new Error("Choose some files, or a folder that has documents.");
  const { data } = await http.POST("/v1/collections/{collection}/files", {
    params: { path: { collection: values.text("name").trim() } },
    body: formOf(files),
  });
  const others = inFolder.filter(({ name }) => !DOCUMENT.test(name)).map(({ name }) => name);
  const named = others.slice(0, NAMED).join(", ") + (others.length > NAMED ? " and more" : "");
  return [...(data?.notes ?? []), ...(named ? [`Files of other kinds were not read: ${named}.`] : [])];
}

export function AddDocuments({ collection }: { collection?: string }) {
  const add = useMutation({ mutationFn: upload });
  return (
    <>
      <Ask
        button="Upload documents"
        title="Upload documents to a collection"
        submit="Upload"
        action={add}
        input={(values) => values}
      >
        <Input
          label="Collection"
          name="name"
          required
          maxLength={60}
          pattern="[A-Za-z0-9][A-Za-z0-9._\-]*"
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
