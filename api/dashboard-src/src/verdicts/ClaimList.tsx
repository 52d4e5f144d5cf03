import { useMay } from "@/api/rights";
import { decimal, words } from "@/text/format";
import { dirOf } from "@/text/scripts";
import { Badge } from "@/ui/Badge";
import { lookOf } from "@/ui/tones";
import { ClaimLink } from "./Answer";
import { MarkVerdict } from "./MarkVerdict";
import type { ExplainedClaim } from "./useVerdicts";

const TIERS = { rule: "Rule", nli: "Model", judge: "Judge" };
const EFFECTS = { allowed: null, flagged: "Flags the answer", blocked: "Blocks the answer" };

export function ClaimList({ jobId, claims, selected }: { jobId: string; claims: ExplainedClaim[]; selected?: number }) {
  const mayReview = useMay("review");
  return (
    <ol className="items claims">
      {claims.map((claim) => (
        <li key={claim.number} className="stack tight" data-tone={lookOf(claim.label).tone}>
          <ClaimVerdict claim={claim} />
          <ClaimLink
            number={claim.number}
            className="claim-text text"
            dir={dirOf(claim.text)}
            aria-current={claim.number === selected}
          >
            {claim.text}
          </ClaimLink>
          <ClaimReasons claim={claim} />
          {mayReview && claim.number === selected && <MarkVerdict jobId={jobId} index={claim.number - 1} />}
        </li>
      ))}
    </ol>
  );
}

export function ClaimVerdict({ claim }: { claim: ExplainedClaim }) {
  return (
    <div className="row">
      <Badge label={claim.label} />
      {EFFECTS[claim.decision] && <Badge label={claim.decision}>{EFFECTS[claim.decision]}</Badge>}
      <small className="pushed">
        {TIERS[claim.tier]} · confidence {decimal(claim.confidence)} · risk {decimal(claim.risk)}
      </small>
    </div>
  );
}

export function ClaimReasons({ claim: { why, ruling, citations, label, derivation } }: { claim: ExplainedClaim }) {
  return (
    <>
      {why && (
        <p className="toned" data-tone={lookOf(label).tone}>
          {words(why)}.
        </p>
      )}
      {derivation && (
        <small>
          Working: <code>{derivation}</code>
        </small>
      )}
      {citations.length > 0 && <small>Cites {citations.join(", ")}</small>}
      {ruling && <blockquote dir="auto">{ruling}</blockquote>}
    </>
  );
}
