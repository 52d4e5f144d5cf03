import { lazy, Suspense } from "react";
import { Link } from "react-router";
import { api, ofJob, type Schemas } from "@/api/client";
import { percent } from "@/text/format";
import { dirOf } from "@/text/scripts";
import { Card } from "@/ui/Card";
import { Chart, seriesColour } from "@/ui/Chart";
import { useAddress } from "@/ui/filters";
import { Segments } from "@/ui/forms";
import { Loaded, Loading, Notice } from "@/ui/states";
import { type Job, JobLink } from "../jobs/parts";
import { suitePath } from "./TestFields";
import { type Outcome, Trial } from "./Trial";

const WrittenReport = lazy(() => import("./WrittenReport"));
const PARTS = { findings: "Findings", report: "Written report" };

export function RunResult({ job }: { job: Job }) {
  const address = useAddress();
  const part = address.get<keyof typeof PARTS>("part") ?? "findings";
  const run = api.useQuery("get", "/v1/suite-runs/{job_id}", ofJob(job.id));
  return (
    <Loaded query={run}>
      {({ result }) =>
        result && (
          <>
            <div className="spread">
              <h2>
                Of the suite <Link to={suitePath(result.suite)}>{result.suite}</Link>
              </h2>
              <Segments label="Part" options={PARTS} value={part} onChange={(next) => address.set("part", next)} />
            </div>
            <AgainstBaseline {...result} />
            {part === "findings" ? (
              <Findings {...result} />
            ) : (
              <Suspense fallback={<Loading />}>
                <WrittenReport markdown={result.report} />
              </Suspense>
            )}
          </>
        )
      }
    </Loaded>
  );
}

function AgainstBaseline({ comparison, baseline }: Schemas["SuiteReport"]) {
  if (!comparison) {
    return (
      <Notice label="unchecked" title="This run was not compared with a baseline">
        Its verdicts do not say whether answers changed. Until a baseline is chosen, later runs are compared with the
        first.
      </Notice>
    );
  }
  const link = baseline && <JobLink id={baseline} />;
  if (comparison.drifted) return <Notice label="drift" title="Answers have drifted from the baseline" aside={link} />;
  if (comparison.steady) return <Notice label="steady" title="No drift from the baseline" aside={link} />;
  return <Notice label="unchecked" title="Not every test could be compared with the baseline" aside={link} />;
}

function Findings({ evaluation: { outcomes }, comparison }: Schemas["SuiteReport"]) {
  const tests = [...new Set(outcomes.map(({ test }) => test))];
  const connections = [...new Set(outcomes.map(({ connection }) => connection))];
  const of = (test: string, connection: string) => (found: { test: string; connection: string }) =>
    found.test === test && found.connection === connection;

  function chart(title: string, read: (outcome: Outcome) => number | null | undefined) {
    const series = connections.map((name, index) => ({
      name,
      colour: seriesColour(index),
      values: tests.map((test) => outcomes.filter(of(test, name)).map(read)[0]),
    }));
    return (
      <Card title={title}>
        <Chart label={`${title} by model`} kind="grouped" categories={tests} series={series} format={percent} max={1} />
      </Card>
    );
  }

  return (
    <>
      <div className="columns">
        {chart("Score", (outcome) => outcome.final.scores.overall)}
        {chart("Answers with the commonest meaning", (outcome) => outcome.metrics.consistency)}
      </div>
      {Object.entries(Object.groupBy(outcomes, ({ test }) => test)).map(([test, found = []]) => (
        <Card key={test} title={`Test ${test}`}>
          <blockquote className="text" dir={dirOf(found[0]?.question)}>
            {found[0]?.question}
          </blockquote>
          <div className="columns">
            {found.map((outcome) => (
              <Trial
                key={outcome.connection}
                outcome={outcome}
                among={found}
                shift={comparison?.shifts.find(of(test, outcome.connection))}
              />
            ))}
          </div>
        </Card>
      ))}
    </>
  );
}
