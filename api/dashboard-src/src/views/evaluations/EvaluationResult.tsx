import { Link } from "react-router";
import { api, http, ofJob, type Schemas } from "@/api/client";
import { count, score, share } from "@/text/format";
import { Badge, Tag } from "@/ui/Badge";
import { DownloadButton } from "@/ui/buttons";
import { Card } from "@/ui/Card";
import { Meter, Stat } from "@/ui/figures";
import { useAddress } from "@/ui/filters";
import { Loaded, Notice } from "@/ui/states";
import { Table } from "@/ui/Table";
import type { Job } from "../jobs/parts";
import { Pin } from "./Baselines";
import { Cases } from "./Cases";
import { Gates } from "./Gates";
import { metricName } from "./metrics";

type Report = NonNullable<Schemas["EvaluationView"]["overview"]>;

export function EvaluationResult({ job }: { job: Job }) {
  const evaluation = api.useQuery("get", "/v1/evaluations/{job_id}", ofJob(job.id));
  const report = () => http.GET("/v1/evaluations/{job_id}/report", { ...ofJob(job.id), parseAs: "blob" });
  // The evaluation may be read as done before its job is, while the page still says that there is no result.
  const ended = !!job.finished_at;
  return (
    <Loaded query={evaluation}>
      {({ name, judge, overview, headline }) => (
        <>
          <div className="row">
            <h2 dir="auto">{name}</h2>
            <Tag>{judge}</Tag>
            {ended && overview && (
              <div className="row pushed">
                <DownloadButton name={`${job.id}.json`} get={report}>
                  Report
                </DownloadButton>
                <Pin jobId={job.id} name={name} />
              </div>
            )}
          </div>
          {ended && headline?.baseline && <AgainstBaseline jobId={job.id} check={headline.baseline} />}
          {ended && overview && <Summary {...overview} />}
          <Cases job={job} tags={Object.keys(overview?.tags ?? {})} />
        </>
      )}
    </Loaded>
  );
}

function AgainstBaseline({ jobId, check }: { jobId: string; check: Schemas["BaselineCheck"] }) {
  const titles = {
    passed: "It holds to its baseline",
    failed: "It regressed",
    unmeasured: "It could not be held to its baseline",
  };
  const link = check.job_id && !check.error && <Link to={`/compare?a=${check.job_id}&b=${jobId}`}>Compare</Link>;
  return (
    <Notice label={check.outcome} title={titles[check.outcome]} aside={link}>
      {check.error ?? `Cases that got worse: ${count(check.broken)}. Cases that were fixed: ${count(check.fixed)}.`}
    </Notice>
  );
}

function Summary({ outcome, metrics, counts, reasons, total, failed, errored, gates, tags }: Report) {
  const address = useAddress();
  const { measured = [], unmeasured = [] } = Object.groupBy(Object.keys(metrics), (name) =>
    metrics[name] === null ? "unmeasured" : "measured",
  );
  return (
    <>
      <div className="stats">
        <Stat
          name="Score"
          value={score(metrics.score)}
          note={
            outcome === "passed" ? gates.length ? "Within its gates" : "No gate was set" : <Badge label={outcome} />
          }
        />
        <Stat name="Cases" value={count(total)} />
        <Stat name="Failed cases" value={count(failed)} note={share(failed, total)} />
        <Stat name="Met an error" value={count(errored)} note={share(errored, total)} />
      </div>
      <div className="columns">
        <Card title="Metrics" flush>
          <Table
            rows={measured}
            columns={[
              { name: "Metric", kind: "main", cell: metricName },
              { name: "Mean", cell: (name) => <Meter value={metrics[name]}>{score(metrics[name])}</Meter> },
              { name: "Cases", kind: "number", cell: (name) => count(counts[name]) },
            ]}
          />
          {unmeasured.length > 0 && (
            <details className="card-body">
              <summary>{unmeasured.length} were not measured</summary>
              {unmeasured.map((name) => (
                <p key={name}>
                  {metricName(name)}: <span className="soft">{reasons[name]}</span>
                </p>
              ))}
            </details>
          )}
        </Card>
        <div className="stack">
          <Gates gates={gates} />
          {Object.keys(tags).length > 0 && (
            <Card title="By tag" flush>
              <Table
                rows={Object.entries(tags)}
                columns={[
                  {
                    name: "Tag",
                    kind: "main",
                    cell: ([tag]) => (
                      <Link to={address.link("tag", tag)} preventScrollReset>
                        {tag}
                      </Link>
                    ),
                  },
                  {
                    name: "Score",
                    cell: ([, { metrics }]) => <Meter value={metrics.score}>{score(metrics.score)}</Meter>,
                  },
                  { name: "Cases", kind: "number", cell: ([, summary]) => count(summary.total) },
                ]}
              />
            </Card>
          )}
        </div>
      </div>
    </>
  );
}
