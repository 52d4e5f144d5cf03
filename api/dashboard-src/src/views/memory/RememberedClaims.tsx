import { Link } from "react-router";
import { api, type Schemas } from "@/api/client";
import { decimal } from "@/text/format";
import { dirOf, unescaped } from "@/text/scripts";
import { Badge } from "@/ui/Badge";
import { Ask } from "@/ui/dialogs";
import { Time } from "@/ui/figures";
import { jobPath } from "../jobs/parts";

const FRESHNESS = {
  current: <Badge label="supported">Current</Badge>,
  stale: <Badge label="flagged">Stale: its source has changed</Badge>,
  untracked: <Badge label="untracked">Source not stored</Badge>,
};

export function RememberedClaims({ claims }: { claims: Schemas["RememberedClaim"][] }) {
  return (
    <ol className="items">
      {claims.map((claim) => (
        <Remembered key={claim.id} claim={claim} />
      ))}
    </ol>
  );
}

function Remembered({ claim }: { claim: Schemas["RememberedClaim"] }) {
  const forget = api.useMutation("delete", "/v1/memory/{memory_id}");
  return (
    <li className="stack tight">
      <div className="spread">
        <strong className="text" dir={dirOf(claim.text)}>
          {claim.text}
        </strong>
        <Ask
          button="Forget"
          className="ghost"
          title="Forget this claim?"
          submit="Forget it"
          action={forget}
          input={() => ({ params: { path: { memory_id: claim.id } } })}
        >
          <p>It leaves the memory. Its job stays as it is.</p>
        </Ask>
      </div>
      {claim.evidence.map(({ source_id, version, text }, index) => (
        <blockquote key={index} className="text" dir={dirOf(text)}>
          <cite dir="ltr">
            {source_id}
            {version && ` v${version}`}
          </cite>
          {unescaped(text ?? "This source has been erased.")}
        </blockquote>
      ))}
      <div className="row">
        {FRESHNESS[claim.freshness]}
        <small>
          Confidence {decimal(claim.confidence)} · <Time at={claim.created_at} /> ·{" "}
          <Link dir={dirOf(claim.question)} to={jobPath(claim.job_id)}>
            {claim.question || "Its job"}
          </Link>
        </small>
      </div>
    </li>
  );
}
