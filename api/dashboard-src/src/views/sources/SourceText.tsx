import { useState } from "react";
import { UploadButton } from "@/ui/buttons";
import { ChangedLines } from "@/ui/Changes";
import { Input, TextArea } from "@/ui/forms";

/** The fields `title` and `text` of a form. The text is typed or read from a file. */
export function SourceText({
  initial = "",
  title,
  replaces,
}: {
  initial?: string;
  title?: string | null;
  replaces?: string;
}) {
  const [text, setText] = useState(initial);
  return (
    <>
      <Input label="Title" name="title" placeholder="Optional" maxLength={500} defaultValue={title ?? ""} />
      <TextArea label="Text" rows={12} required value={text} onChange={({ target }) => setText(target.value)} />
      {/* A text area would change a file's line ends, and so make a new version of an unchanged source. */}
      <input type="hidden" name="text" value={text} />
      <div className="row">
        <UploadButton onRead={([file]) => setText(file?.text ?? text)}>Read a file</UploadButton>
        <small>PDF, Word, HTML, Markdown, JSON or text</small>
      </div>
      {replaces !== undefined && <ChangedLines before={replaces} after={text} />}
    </>
  );
}
