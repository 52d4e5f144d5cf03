import { api } from "@/api/client";
import { change, count, score } from "@/text/format";
import { Card } from "@/ui/Card";
import { Stat } from "@/ui/figures";
import { Loaded } from "@/ui/states";
import { Table } from "@/ui/Table";
import { CaseList, type CaseResult } from "../evaluations/Cases";
import { metricName } from "../evaluations/metrics";
import { JobLink } from "../jobs/parts";

const CASES_SHOWN = 100;

export function EvaluationComparison({ baseline, current }: { baseline: string; current: string }) {
  const comparison = api.useQuery(
    "get",
    "/v1/evaluations/{job_id}/comparison",
    { params: { path: { job_id: current }, query: { baseline } } },
    { staleTime: "static" },
  );
  return (
    <Loaded query={comparison}>
      {({ metrics, total, fixed, broken, cases, failed_before = [] }) => {
        const reach = Math.max(0.01, ...Object.values(metrics).flatMap(({ interval }) => interval.map(Math.abs)));
        const newlyFails = ({ passed, error }: CaseResult, index: number) =>
          !failed_before[index] && (passed === false || !!error);
        const others = cases.filter((result, index) => !newlyFails(result, index));
        const jobs = (
          <>
            <JobLink id={baseline} /> to <JobLink id={current} />
          </>
        );
        return (
          <>
            <div className="stats">
              <Stat name="Change in score" value={change(metrics.score?.change)} note={jobs} />
              <Stat name="Cases" value={count(total)} />
              <Stat name="Got worse" value={count(broken)} />
              <Stat name="Fixed" value={count(fixed)} />
            </div>
            <Card title="Metrics" aside="An interval that crosses the line is within noise" flush>
              <Table
                rows={Object.entries(metrics)}
                columns={[
                  { name: "Metric", kind: "main", cell: ([name]) => metricName(name) },
                  { name: "First", kind: "number", minor: true, cell: ([, row]) => score(row.baseline) },
                  { name: "Second", kind: "number", minor: true, cell: ([, row]) => score(row.current) },
                  { name: "Change", kind: "number", cell: ([, row]) => <strong>{change(row.change)}</strong> },
                  { name: "95% interval", kind: "number", cell: ([, row]) => row.interval.map(change).join(" to ") },
                  { name: "Against no change", minor: true, cell: ([, row]) => <Interval {...row} reach={reach} /> },
                  { name: "Cases", kind: "number", minor: true, cell: ([, row]) => count(row.count) },
                ]}
              />
            </Card>
            <Worse
              title="Newly failing cases"
              cases={cases.filter(newlyFails)}
              none="No case fails that did not before"
            />
            {others.length > 0 && <Worse title="Other cases that got worse" cases={others} none="" />}
          </>
        );
      }}
    </Loaded>
  );
}

function Worse({ title, cases, none }: { title: string; cases: CaseResult[]; none: string }) {
  return (
    <Card title={title} aside={cases.length > CASES_SHOWN && `The ${CASES_SHOWN} that fell furthest`} flush>
      <CaseList cases={cases.slice(0, CASES_SHOWN)} none={none} />
    </Card>
  );
}

/** Every row has the same scale, from `-reach` to `reach`. */
function Interval({
  change,
  interval: [low = 0, high = 0],
  reach,
}: {
  change: number;
  interval: number[];
  reach: number;
}) {
  const x = (value: number) => 110 + (104 * value) / reach;
  return (
    <svg
      className="interval"
      width={220}
      height={24}
      aria-hidden="true"
      data-tone={low * high > 0 ? "accent" : "plain"}
    >
      <path d={`M${x(0)} 0v24`} stroke="var(--strong-line)" />
      <path d={`M${x(low)} 12H${x(high)}`} stroke="var(--fill)" strokeWidth={3} strokeLinecap="round" />
      <circle cx={x(change)} cy={12} r={4} fill="var(--tone)" />
    </svg>
  );
}
