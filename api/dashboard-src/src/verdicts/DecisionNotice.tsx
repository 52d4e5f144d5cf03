import { decimal, plural, words } from "@/text/format";
import { dirOf } from "@/text/scripts";
import { Notice } from "@/ui/states";
import type { Verdicts } from "./useVerdicts";

const WORST_FIRST = ["contradicted", "unsupported", "unchecked", "supported", "skipped"] as const;

/** The decision on an answer, and the claims that led to it. */
export function DecisionNotice({ result, claims }: Pick<Verdicts, "result" | "claims">) {
  const byLabel = Object.groupBy(claims, (claim) => claim.label);
  const tally = WORST_FIRST.flatMap((label) => (byLabel[label] ? `${byLabel[label].length} ${label}` : [])).join(", ");
  const cause = claims.find((claim) => claim.decision === result.decision && claim.decision !== "allowed");
  return (
    <Notice
      label={result.decision}
      title={cause?.why ? `${words(result.decision)}: ${cause.why}` : words(result.decision)}
      aside={<strong>Risk {decimal(result.risk)}</strong>}
    >
      {result.abstained ? "The answer asserts nothing." : `${plural(claims.length, "claim")}: ${tally}.`}
      {!result.enforced && " The project was in shadow mode, so this decision was not enforced."}
      {result.fallback && (
        <>
          <p>To send in its place:</p>
          <blockquote className="text" dir={dirOf(result.fallback)}>
            {result.fallback}
          </blockquote>
        </>
      )}
    </Notice>
  );
}
