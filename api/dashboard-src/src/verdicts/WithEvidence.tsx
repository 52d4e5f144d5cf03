import { cut } from "@/text/cut";
import { indented, isCompactJson } from "@/text/json";
import { dirOf, startsAsJson, withLetters } from "@/text/scripts";
import { lookOf } from "@/ui/tones";
import type { ExplainedClaim } from "./useVerdicts";

interface Props {
  id: string;
  text: string;
  /** Where the text starts in its message. */
  offset?: number;
  claim?: ExplainedClaim;
}

/** The text of a source or a turn, with a claim's evidence marked. JSON that came on one line is indented. */
export function WithEvidence({ id, text, offset = 0, claim }: Props) {
  const evidence = claim?.evidence ?? [];
  const runs = cut(
    text,
    evidence.filter((passage) => passage.source_id === id),
    offset,
  );
  const isJson = isCompactJson(text);
  const shown = startsAsJson(text) ? withLetters : String;
  return (
    <p className={isJson ? "text json" : "text"} dir={dirOf(text)}>
      {(isJson ? indented(runs) : runs).map((run) =>
        run.span ? (
          <mark
            key={run.start}
            className="evidence"
            data-tone={lookOf(claim?.label ?? "").tone}
            data-first={run.span === evidence[0]}
          >
            {shown(run.text)}
          </mark>
        ) : (
          shown(run.text)
        ),
      )}
    </p>
  );
}
