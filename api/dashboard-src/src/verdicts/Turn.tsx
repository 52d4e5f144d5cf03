import type { Schemas } from "@/api/client";
import { words } from "@/text/format";
import { dirOf, withLetters } from "@/text/scripts";
import { Badge } from "@/ui/Badge";
import type { ExplainedClaim } from "./useVerdicts";
import { WithEvidence } from "./WithEvidence";

const LONGEST_QUESTION = 600;

/** What one speaker said before the answer. A tool's result comes under the call that it answers. */
export function Turn({ turn, claim }: { turn: Schemas["Turn"]; claim?: ExplainedClaim }) {
  const { source_id, speaker, text, offset, call, is_error } = turn;
  return (
    <li className="stack tight" data-speaker={speaker}>
      <div className="row">
        <h3>{words(speaker)}</h3>
        {is_error && <Badge label="failed" />}
        {speaker === "assistant" && <small>An earlier reply is not evidence</small>}
        <small className="pushed">{source_id}</small>
      </div>
      {call && (
        <blockquote className="text json">
          <strong>{call.name}</strong> {withLetters(call.arguments)}
        </blockquote>
      )}
      <WithEvidence id={source_id} text={text} offset={offset} claim={claim} />
    </li>
  );
}

/** The question, or else the user's last words. */
export function LastAsked({ question, turns }: Pick<Schemas["CaseView"], "question" | "turns">) {
  const said = [...(turns.findLast(({ speaker }) => speaker === "user")?.text ?? "")];
  const asked = question || said.slice(0, LONGEST_QUESTION).join("") + (said.length > LONGEST_QUESTION ? "…" : "");
  return (
    asked && (
      <blockquote className="text" dir={dirOf(asked)}>
        {asked}
      </blockquote>
    )
  );
}
