import { diffLines } from "diff";
import { changesBetween, type Settings } from "@/text/changes";
import { words } from "@/text/format";
import { Table } from "./Table";

const MOST_LINES_COMPARED = 500;

export function settingInWords(value: unknown): string {
  if (value == null) return "None";
  if (typeof value === "boolean") return value ? "On" : "Off";
  if (Array.isArray(value)) return value.join(", ") || "None";
  if (typeof value !== "object") return String(value);
  return Object.entries(value)
    .map(([name, part]) => `${words(name)}: ${settingInWords(part)}`)
    .join("\n");
}

/** What a save would change. */
export function Changes({ before, after }: { before: Settings; after: Settings }) {
  return (
    <section className="card changes" aria-label="What will change">
      <Table
        rows={changesBetween(before, after)}
        empty={<p className="card-body soft">No setting would change.</p>}
        columns={[
          { name: "Setting", cell: ({ path }) => words(path.join(": ")) },
          {
            name: "Now",
            cell: ({ before }) => (
              <p className="text" dir="auto">
                {settingInWords(before)}
              </p>
            ),
          },
          {
            name: "Once saved",
            cell: ({ after }) => (
              <p className="text" dir="auto">
                {settingInWords(after)}
              </p>
            ),
          },
        ]}
      />
    </section>
  );
}

/** The lines that a save would take out of a text, and put in. */
export function ChangedLines({ before, after }: { before: string; after: string }) {
  if (before === after) return null;
  const parts = diffLines(before, after, { maxEditLength: MOST_LINES_COMPARED, stripTrailingCr: true });
  return (
    <section className="stack tight changed-lines" aria-label="Lines that will change" tabIndex={0}>
      {!parts && <p className="soft">More than {MOST_LINES_COMPARED} lines would change.</p>}
      {parts?.map(
        ({ added, removed, value }, index) =>
          (added || removed) && (
            <p key={index} className="text" dir="auto" data-tone={added ? "good" : "bad"}>
              <strong>{added ? "Adds" : "Removes"}</strong> <bdi>{value.trimEnd()}</bdi>
            </p>
          ),
      )}
    </section>
  );
}
