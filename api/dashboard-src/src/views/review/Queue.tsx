import { useEffect, useState } from "react";
import { Link } from "react-router";
import { api, ofJob, paged, quiet, readOnce, type Schemas } from "@/api/client";
import { count, plural } from "@/text/format";
import { Card } from "@/ui/Card";
import { ChoiceFilter, useAddress } from "@/ui/filters";
import { Empty, Failure, Loaded, Loading } from "@/ui/states";
import { useKeys } from "@/ui/useKeys";
import { AskedClaim } from "./AskedClaim";

const STRATA: Schemas["Stratum"][] = ["blocked", "flagged", "doubtful", "allowed"];

export function Queue() {
  const stratum = useAddress().get<Schemas["Stratum"]>("stratum");
  return <Drawn key={stratum} stratum={stratum} />;
}

function Drawn({ stratum }: { stratum?: Schemas["Stratum"] }) {
  // What was drawn stays in place while the view is open, so that Back can return to a claim that has its review.
  const queue = api.useInfiniteQuery(
    "get",
    "/v1/reviews/queue",
    { params: { query: { stratum } } },
    { ...paged, ...readOnce, gcTime: 0 },
  );
  const review = api.useMutation("post", "/v1/jobs/{job_id}/reviews", quiet);
  const [place, setPlace] = useState(0);
  const [marks, setMarks] = useState<Record<number, boolean>>({});

  const waiting = (queue.data?.pages ?? [])
    .flatMap((page) => page.items)
    .flatMap((answer) =>
      answer.claims.filter((claim) => !claim.review?.from_queue).map(({ index }) => ({ answer, index })),
    );
  const current = waiting[place];
  const skipped = [...waiting.keys()].filter((index) => !(index in marks));
  const needsMore = place + 2 >= waiting.length && queue.hasNextPage && !queue.isFetching && !queue.error;
  useEffect(() => {
    if (needsMore) void queue.fetchNextPage();
  }, [needsMore, queue.fetchNextPage]);

  function mark(right: boolean) {
    if (!current || review.isPending) return;
    const body = { claim: current.index, right, from_queue: true };
    review.mutate(
      { ...ofJob(current.answer.job_id), body },
      {
        onSuccess() {
          setMarks({ ...marks, [place]: right });
          setPlace(skipped.find((index) => index > place) ?? waiting.length);
        },
      },
    );
  }
  const skip = () => setPlace(Math.min(place + 1, waiting.length));
  const back = () => setPlace(Math.max(place - 1, 0));
  useKeys({ s: skip, b: back });

  return (
    <>
      <div className="row">
        <ChoiceFilter name="stratum" label="Group of answers" options={STRATA} />
        <span className="soft" role="status">
          {count(Object.keys(marks).length)} marked so far
        </span>
        <button type="button" className="pushed" disabled={place === 0} onClick={back}>
          Back <kbd>B</kbd>
        </button>
        <button type="button" disabled={!current} onClick={skip}>
          Skip <kbd>S</kbd>
        </button>
      </div>
      <Failure error={review.error} />
      <Loaded query={queue}>
        {() => {
          if (current) return <AskedClaim key={place} {...current} marked={marks[place]} onMark={mark} />;
          if (queue.hasNextPage) return <Loading />;
          if (skipped.length) return <Skipped number={skipped.length} onReturn={() => setPlace(skipped[0] ?? 0)} />;
          return (
            <Card flush>
              <Empty title="Nothing more waits for review">
                The queue draws caught and doubtful answers, and a random sample of allowed ones. With enough reviews,{" "}
                <Link to="/review/calibration">fit the thresholds</Link>.
              </Empty>
            </Card>
          );
        }}
      </Loaded>
    </>
  );
}

function Skipped({ number, onReturn }: { number: number; onReturn: () => void }) {
  return (
    <Card flush>
      <Empty title={`You skipped ${plural(number, "claim")}`}>
        <button type="button" onClick={onReturn}>
          Review what still waits
        </button>
      </Empty>
    </Card>
  );
}
