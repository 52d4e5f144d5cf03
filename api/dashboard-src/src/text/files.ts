import { http } from "@/api/client";

/** A file of a folder goes by its path within it. */
export const pathOf = (file: File) => file.webkitRelativePath.replace(/^[^/]*\//, "") || file.name;

/** The body of an upload. */
export function formOf(files: File[]) {
  const form = new FormData();
  for (const file of files) form.append("file", file, pathOf(file));
  // The client sends a FormData as it is, though its types know only objects.
  return form as never;
}

/** A file's text. The service reads a PDF, a Word file or a web page, and notes any pages that it could not. */
export async function readDocument(file: File) {
  if (!/\.(pdf|docx|x?html?)$/i.test(file.name)) return { name: file.name, text: await readText(file), note: null };
  const { data } = await http.POST("/v1/documents", { body: formOf([file]) });
  return { name: file.name, text: data?.text ?? "", note: data?.note ?? null };
}

/** The text of a UTF-8 file. Anything else is refused, since garbled text would give false verdicts. */
async function readText(file: File) {
  const bytes = await file.arrayBuffer();
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`${file.name} is not UTF-8 text. Save it as UTF-8, or paste its text.`);
  }
}

export function saveFile(name: string, content: Blob) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(content), download: name });
  link.click();
  URL.revokeObjectURL(link.href);
}
