import { ArrowLeftRight } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { api, useJob } from "@/api/client";
import { Card } from "@/ui/Card";
import { TextFilter, useAddress } from "@/ui/filters";
import { Page } from "@/ui/Page";
import { Empty, Loaded, Notice } from "@/ui/states";
import { AnswerComparison } from "./AnswerComparison";
import { EvaluationComparison } from "./EvaluationComparison";

export function ComparePage() {
  const address = useAddress();
  const [a, b] = [address.get("a"), address.get("b")];
  const swap = a && b && (
    <Link className="button" to={`?${new URLSearchParams({ a: b, b: a })}`}>
      <ArrowLeftRight />
      Swap
    </Link>
  );
  return (
    <Page title="Compare" about="Two answers side by side, or an evaluation against an earlier one." actions={swap}>
      <div className="columns">
        <TextFilter name="a" label="Id of the first job" />
        <TextFilter name="b" label="Id of the second job" />
      </div>
      {a && b ? (
        <WholeId given={a}>{(a) => <WholeId given={b}>{(b) => <Pair a={a} b={b} />}</WholeId>}</WholeId>
      ) : (
        <Card flush>
          <Empty title="Choose two jobs">
            Tick two among the <Link to="/jobs">jobs</Link> or the <Link to="/evaluations">evaluations</Link>, or paste
            their ids above.
          </Empty>
        </Card>
      )}
    </Page>
  );
}

/** Finds the job whose id starts as given, since the dashboard shows only the start of an id. */
function WholeId({ given, children }: { given: string; children: (id: string) => ReactNode }) {
  const isWhole = /^[0-9a-f-]{36}$/i.test(given);
  const found = api.useQuery("get", "/v1/jobs", { params: { query: { search: given } } }, { enabled: !isWhole });
  if (isWhole) return children(given);
  return (
    <Loaded query={found}>
      {({ items }) => {
        const [job, another] = items.filter(({ id }) => id.startsWith(given.toLowerCase()));
        if (job && !another) return children(job.id);
        return (
          <Notice label="unchecked" title={`${job ? "Several jobs have" : "No job has"} the id ${given}`}>
            Give at least its first eight characters, or all of it.
          </Notice>
        );
      }}
    </Loaded>
  );
}

function Pair({ a, b }: { a: string; b: string }) {
  const [first, second] = [useJob(a), useJob(b)];
  return (
    <Loaded query={first}>
      {(first) => (
        <Loaded query={second}>
          {(second) => {
            if (first.decision && second.decision) return <AnswerComparison first={first} second={second} />;
            if ([first, second].every(({ kind, status }) => kind === "evaluation" && status === "done")) {
              return <EvaluationComparison baseline={a} current={b} />;
            }
            return (
              <Notice label="unchecked" title="These jobs cannot be compared">
                Both must be done, and be two verified answers or two evaluations.
              </Notice>
            );
          }}
        </Loaded>
      )}
    </Loaded>
  );
}
