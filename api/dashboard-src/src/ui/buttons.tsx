import { useMutation } from "@tanstack/react-query";
import { Check, Copy, Download, Upload } from "lucide-react";
import { type ComponentProps, type ReactNode, useRef } from "react";
import { quiet } from "@/api/client";
import { readDocument, saveFile } from "@/text/files";
import { Dialog } from "./dialogs";
import type { Action } from "./forms";
import { WriteFailure } from "./states";

interface UploadProps {
  multiple?: boolean;
  onRead: (files: { name: string; text: string }[]) => void;
  children: ReactNode;
}

/** Reads files into text. */
export function UploadButton({ multiple, onRead, children }: UploadProps) {
  const input = useRef<HTMLInputElement>(null);
  const read = useMutation({
    ...quiet,
    mutationFn: (files: File[]) => Promise.all(files.map(readDocument)),
    onSuccess: (files) => onRead(files),
  });
  return (
    <>
      <button type="button" onClick={() => input.current?.click()}>
        <Upload />
        {children}
      </button>
      <input
        ref={input}
        type="file"
        hidden
        multiple={multiple}
        onChange={({ target }) => {
          read.mutate([...(target.files ?? [])]);
          target.value = "";
        }}
      />
      <FailureDialog action={read} />
      <NotesDialog notes={read.data?.flatMap(({ note }) => note ?? [])} onClose={read.reset} />
    </>
  );
}

interface DownloadProps {
  name: string;
  /** A call of the API with `parseAs: "blob"`. A plain link could not send the session's token. */
  get: () => Promise<{ data?: Blob }>;
  children: ReactNode;
}

export function DownloadButton({ name, get, children }: DownloadProps) {
  const download = useMutation({ ...quiet, mutationFn: async () => saveFile(name, (await get()).data ?? new Blob()) });
  return (
    <ActionButton action={download} onClick={() => download.mutate()}>
      <Download />
      {children}
    </ActionButton>
  );
}

/** A button whose action needs no form. It says so if that fails. */
export function ActionButton({ action, ...button }: { action: Action } & ComponentProps<"button">) {
  return (
    <>
      <button type="button" disabled={action.isPending} {...button} />
      <FailureDialog action={action} />
    </>
  );
}

/** Says what was left out of some files. */
export function NotesDialog({ notes, onClose }: { notes?: string[]; onClose: () => void }) {
  if (!notes?.length) return null;
  return (
    <Dialog title="Not everything was read" onClose={onClose}>
      {notes.map((note) => (
        <p key={note}>{note}</p>
      ))}
    </Dialog>
  );
}

function FailureDialog({ action }: { action: Action }) {
  if (!action.error) return null;
  return (
    <Dialog title="That did not work" onClose={action.reset}>
      <WriteFailure error={action.error} onRenewed={action.reset} />
    </Dialog>
  );
}

/** Shows a secret that the API gives only once. */
export function SecretDialog({ title, secret, onClose }: { title: string; secret?: string; onClose: () => void }) {
  if (!secret) return null;
  return (
    <Dialog title={title} onClose={onClose}>
      <p>Copy it now. It is not shown again.</p>
      <code className="secret">{secret}</code>
      {/* Browsers give the clipboard only to pages on HTTPS or loopback. */}
      {isSecureContext && <CopyButton text={secret} />}
    </Dialog>
  );
}

function CopyButton({ text }: { text: string }) {
  const copy = useMutation({ ...quiet, mutationFn: () => navigator.clipboard.writeText(text) });
  return (
    <ActionButton action={copy} onClick={() => copy.mutate()}>
      {copy.isSuccess ? <Check /> : <Copy />}
      {copy.isSuccess ? "Copied" : "Copy"}
    </ActionButton>
  );
}
