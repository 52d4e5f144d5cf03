import { ThumbsDown, ThumbsUp } from "lucide-react";
import { Link } from "react-router";
import type { Schemas } from "@/api/client";
import { Only } from "@/api/rights";
import { dirOf } from "@/text/scripts";
import { Badge, Tag } from "@/ui/Badge";
import { Card } from "@/ui/Card";
import { Loaded } from "@/ui/states";
import { useKeys } from "@/ui/useKeys";
import { Answer } from "@/verdicts/Answer";
import { ClaimReasons, ClaimVerdict } from "@/verdicts/ClaimList";
import { SourcePane } from "@/verdicts/SourcePane";
import { LastAsked } from "@/verdicts/Turn";
import { useVerdicts } from "@/verdicts/useVerdicts";
import { jobPath } from "../jobs/parts";

interface Marking {
  /** The mark that it was given a moment ago. */
  marked?: boolean;
  onMark: (right: boolean) => void;
}

export function AskedClaim({
  answer,
  index,
  ...marking
}: Marking & { answer: Schemas["QueuedAnswer"]; index: number }) {
  return (
    <Loaded query={useVerdicts(answer.job_id)}>
      {({ case: texts, claims }) => {
        const claim = claims[index];
        if (!claim) return null;
        const aside = (
          <>
            <Tag>{answer.model}</Tag>
            <Badge label={answer.stratum} />
            <Link to={jobPath(answer.job_id)}>Open the job</Link>
          </>
        );
        return (
          <div className="columns">
            <div className="stack">
              <Card title="Is this verdict right?">
                <ClaimVerdict claim={claim} />
                <p className="answer text" dir={dirOf(claim.text)}>
                  {claim.text}
                </p>
                <ClaimReasons claim={claim} />
                <Only right="review" otherwise={<small>Marking it takes a review key.</small>}>
                  <Marks passes={claim.label === "supported" || claim.label === "skipped"} {...marking} />
                </Only>
              </Card>
              <Card title="In its answer" aside={aside}>
                <LastAsked {...texts} />
                <Answer text={texts.answer} claims={[{ ...claim, number: undefined }]} />
              </Card>
            </div>
            <SourcePane {...texts} claim={claim} />
          </div>
        );
      }}
    </Loaded>
  );
}

/** The keys work only while this is shown, so that no claim is marked unseen. */
function Marks({ passes, marked, onMark }: Marking & { passes: boolean }) {
  useKeys({ r: () => onMark(true), w: () => onMark(false) });
  const meaning = (right: boolean) => (right === passes ? "the claim is faithful" : "the claim is not faithful");
  return (
    <div className="marks">
      <button type="button" aria-pressed={marked === true} onClick={() => onMark(true)}>
        <ThumbsUp /> Right <small>{meaning(true)}</small> <kbd className="pushed">R</kbd>
      </button>
      <button type="button" aria-pressed={marked === false} onClick={() => onMark(false)}>
        <ThumbsDown /> Wrong <small>{meaning(false)}</small> <kbd className="pushed">W</kbd>
      </button>
    </div>
  );
}
