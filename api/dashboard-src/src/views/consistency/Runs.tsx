import { Link } from "react-router";
import { api, basedOn, pagedLive, type Schemas } from "@/api/client";
import { moment, percent } from "@/text/format";
import { Badge, Tag } from "@/ui/Badge";
import { Card } from "@/ui/Card";
import { Chart, seriesColour } from "@/ui/Chart";
import { Ask } from "@/ui/dialogs";
import { Time } from "@/ui/figures";
import { useAddress } from "@/ui/filters";
import { Options } from "@/ui/forms";
import { Empty } from "@/ui/states";
import { PagedTable } from "@/ui/Table";
import { JobLink, jobPath, Outcome } from "../jobs/parts";
import { ofSuite } from "./TestFields";
import { verdictName } from "./Trial";

type Run = Schemas["RunSummary"];

export function Runs({ stored }: { stored: Schemas["SuiteView"] }) {
  const runs = api.useInfiniteQuery("get", "/v1/suites/{suite_name}/runs", ofSuite(stored.name), pagedLive);
  const pin = api.useMutation("put", "/v1/suites/{suite_name}/baseline");
  const sampled = runs.data?.pages.flatMap((page) => page.items).filter((run) => run.points.length && !run.evaluates);

  function baseline({ id, status, evaluates }: Run) {
    if (id === stored.baseline) return <Tag>The baseline</Tag>;
    if (status !== "done" || evaluates) return null;
    return (
      <Ask
        button="Make it the baseline"
        className="ghost"
        title="Compare later runs with this one?"
        submit="Make it the baseline"
        action={pin}
        input={() => ({ ...ofSuite(stored.name), ...basedOn(stored.revision), body: { job_id: id } })}
      >
        <p>It takes the place of {stored.baseline ? <JobLink id={stored.baseline} /> : "the first run"}.</p>
      </Ask>
    );
  }

  return (
    <>
      {!!sampled?.length && <OverTime runs={sampled.toReversed()} />}
      <Card
        title="Runs"
        aside={!stored.baseline && "No baseline is chosen, so each run is compared with the first"}
        flush
      >
        <PagedTable
          query={runs}
          rowKey={(run) => run.id}
          empty={<Empty title="No runs yet" />}
          columns={[
            {
              name: "Run",
              cell: (run) => (
                <Link to={jobPath(run.id)}>
                  <Time at={run.created_at} />
                </Link>
              ),
            },
            {
              name: "Status",
              cell: (run) => (run.drifted ? <Badge label="drift">Drifted</Badge> : <Outcome job={run} />),
            },
            { name: "Verdicts", kind: "main", minor: true, cell: verdicts },
            {
              name: "Started",
              minor: true,
              cell: (run) => (run.evaluates ? "To evaluate only" : run.scheduled ? "By the schedule" : "By hand"),
            },
            { name: "Baseline", kind: "controls", cell: baseline },
          ]}
        />
      </Card>
    </>
  );
}

function verdicts({ points }: Run) {
  const all = points.map((point) => point.verdict).toSorted();
  return [...Map.groupBy(all, String)].map(([verdict, found]) => (
    <Badge key={verdict} label={verdict.toLowerCase()}>
      {verdictName(verdict)} {found.length}
    </Badge>
  ));
}

function OverTime({ runs }: { runs: Run[] }) {
  const address = useAddress();
  const points = runs.flatMap((run) => run.points);
  const tests = [...new Set(points.map((point) => point.test))];
  const connections = [...new Set(points.map((point) => point.connection))];
  const test = address.get("test") ?? tests[0];

  function chart(label: string, read: (point: Schemas["Point"]) => number | null) {
    const series = connections.map((name, index) => ({
      name,
      colour: seriesColour(index),
      values: runs.map(({ points }) => points.filter((p) => p.test === test && p.connection === name).map(read)[0]),
    }));
    const categories = runs.map((run) => moment(run.created_at));
    return (
      <div className="stack tight">
        <h3>{label}</h3>
        <Chart label={label} kind="lines" categories={categories} series={series} format={percent} max={1} />
      </div>
    );
  }

  const picker = (
    <select aria-label="Test" value={test} onChange={({ target }) => address.set("test", target.value)}>
      <Options of={tests} name={String} />
    </select>
  );
  return (
    <Card title="Drift over time" aside={picker}>
      <div className="columns">
        {chart("Score", (point) => point.scores.overall)}
        {chart("Answers that moved from the baseline", (point) => point.distance)}
      </div>
    </Card>
  );
}
