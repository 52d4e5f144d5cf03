import { Plus, X } from "lucide-react";
import { api, paged } from "@/api/client";
import { UploadButton } from "@/ui/buttons";
import { Card } from "@/ui/Card";
import { Choices, Options, Select, TextArea } from "@/ui/forms";
import { Paged } from "@/ui/Table";
import type { Draft, SentSource } from "./drafts";

/** Sources to paste or upload, and the stored ones to tick. */
export function SourcesEditor({ draft, onEdit }: { draft: Draft; onEdit: (change: Partial<Draft>) => void }) {
  const { sources, stored: ticked } = draft;
  const stored = api.useInfiniteQuery("get", "/v1/sources", {}, paged);
  const listed = api.useQuery("get", "/v1/collections", { params: { query: { limit: 500 } } }).data?.items ?? [];
  const collections = [
    ...new Set([...listed.map(({ name }) => name), ...(draft.collection ? [draft.collection] : [])]),
  ];
  const onChange = (sources: SentSource[]) => onEdit({ sources });
  const tick = (id: string, on: boolean) =>
    onEdit({ stored: on ? [...ticked, id] : ticked.filter((other) => other !== id) });

  function addFiles(files: { name: string; text: string }[]) {
    const kept = sources.filter(({ id, text }) => text && !files.some(({ name }) => name === id));
    onChange([...kept, ...files.map(({ name, text }) => ({ id: name, text }))]);
  }

  const aside = (
    <>
      <button type="button" onClick={() => onChange([...sources, { text: "" }])}>
        <Plus />
        Add
      </button>
      <UploadButton multiple onRead={addFiles}>
        Read files
      </UploadButton>
    </>
  );
  return (
    <Card title="What it should be faithful to" aside={aside}>
      {sources.map((source, index) => {
        const label = source.id ?? `Source ${index + 1}`;
        return (
          <div key={index} className="removable">
            <TextArea
              label={label}
              rows={sources.length > 1 ? 4 : 6}
              placeholder="Prose, Markdown or JSON"
              value={source.text}
              onChange={({ target }) => onChange(sources.with(index, { ...source, text: target.value }))}
            />
            <button type="button" className="ghost" onClick={() => onChange(sources.toSpliced(index, 1))}>
              <X role="img" aria-label={`Remove ${label}`} />
            </button>
          </div>
        );
      })}
      <Paged query={stored}>
        {(rows) =>
          rows.length + ticked.length > 0 && (
            <Choices
              label="Stored sources"
              name="stored"
              options={[...new Set([...rows.map(({ id }) => id), ...ticked])]}
              chosen={ticked}
              onTick={tick}
            />
          )
        }
      </Paged>
      {collections.length > 0 && (
        <Select
          label="Collection"
          value={draft.collection ?? ""}
          onChange={({ target }) => onEdit({ collection: target.value || undefined })}
        >
          <option value="">None</option>
          <Options of={collections} name={String} />
        </Select>
      )}
    </Card>
  );
}
