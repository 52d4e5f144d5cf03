import { clsx } from "clsx";
import { Link } from "react-router";
import { count } from "@/text/format";
import { dirOf } from "@/text/scripts";
import { Tag } from "@/ui/Badge";
import { Card } from "@/ui/Card";
import { Time } from "@/ui/figures";
import { Loaded } from "@/ui/states";
import { Answer } from "@/verdicts/Answer";
import { ClaimReasons, ClaimVerdict } from "@/verdicts/ClaimList";
import { DecisionNotice } from "@/verdicts/DecisionNotice";
import { LastAsked } from "@/verdicts/Turn";
import { type ExplainedClaim, useVerdicts, type Verdicts } from "@/verdicts/useVerdicts";
import { type Job, JobLink, jobPath } from "../jobs/parts";
import { pairClaims } from "./pairClaims";

export function AnswerComparison({ first, second }: { first: Job; second: Job }) {
  const [a, b] = [useVerdicts(first.id), useVerdicts(second.id)];
  const pairs = a.data && b.data && !a.error && !b.error && pairClaims(a.data, b.data);
  return (
    <>
      <div className="columns">
        <Loaded query={a}>{(verdicts) => <Side title="First" job={first} verdicts={verdicts} />}</Loaded>
        <Loaded query={b}>{(verdicts) => <Side title="Second" job={second} verdicts={verdicts} />}</Loaded>
      </div>
      {pairs && (
        <Card
          title="Claim by claim"
          aside={`${count(pairs.filter((pair) => pair.difference).length)} of ${count(pairs.length)} differ`}
          flush
        >
          <ol className="items">
            {pairs.map((pair, index) => (
              <li key={index} className={clsx("stack tight", pair.difference && "changed")}>
                {pair.difference && (
                  <strong className="toned" data-tone="accent">
                    {pair.difference}
                  </strong>
                )}
                <div className="halves">
                  <Half jobId={first.id} claim={pair.first} />
                  <Half jobId={second.id} claim={pair.second} />
                </div>
              </li>
            ))}
          </ol>
        </Card>
      )}
    </>
  );
}

function Side({ title, job, verdicts }: { title: string; job: Job; verdicts: Verdicts }) {
  const aside = (
    <>
      <Tag>{job.model}</Tag>
      <Tag>{job.prompt}</Tag>
      <Time at={job.created_at} />
      <JobLink id={job.id} />
    </>
  );
  return (
    <Card title={title} aside={aside}>
      <DecisionNotice {...verdicts} />
      <LastAsked {...verdicts.case} />
      <Answer text={verdicts.case.answer} claims={verdicts.result.claims} />
    </Card>
  );
}

function Half({ jobId, claim }: { jobId: string; claim?: ExplainedClaim }) {
  if (!claim) return <p className="soft">No such claim</p>;
  return (
    <div className="stack tight">
      <ClaimVerdict claim={claim} />
      <Link className="text plain" dir={dirOf(claim.text)} to={`${jobPath(jobId)}?claim=${claim.number}`}>
        {claim.text}
      </Link>
      <ClaimReasons claim={claim} />
    </div>
  );
}
