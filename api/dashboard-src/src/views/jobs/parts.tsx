import { Link, useNavigate } from "react-router";
import { quiet, type Schemas } from "@/api/client";
import { count, elapsed, shortId, words } from "@/text/format";
import { dirOf } from "@/text/scripts";
import { Badge } from "@/ui/Badge";
import { Meter, Time } from "@/ui/figures";
import { Notice } from "@/ui/states";
import type { Column } from "@/ui/Table";
import { lookOf } from "@/ui/tones";

export type Job = Omit<Schemas["JobView"], "result">;

export const jobPath = (id: string) => `/jobs/${id}`;

export function JobLink({ id }: { id: string }) {
  return (
    <Link to={jobPath(id)}>
      <code>{shortId(id)}</code>
    </Link>
  );
}

/** The decision, or else how the job stands. */
export function Outcome({ job }: { job: Job }) {
  const { done, total } = job.progress;
  const counting = job.status === "running" && total > 1;
  return <Badge label={job.decision ?? job.status}>{counting ? `${count(done)} of ${count(total)}` : undefined}</Badge>;
}

/** Says why a job has no result, or nothing if it has one. */
export function Unfinished({ job: { status, error, progress } }: { job: Job }) {
  if (status === "done") return null;
  const meter = progress.total > 1 && status === "running" && (
    <Meter value={progress.done / progress.total}>
      {count(progress.done)} of {count(progress.total)}
    </Meter>
  );
  return (
    <Notice label={status} title={`${words(status)}: there is no result`} aside={meter}>
      {error?.message}
    </Notice>
  );
}

export const JOB_COLUMNS = {
  outcome: { name: "Outcome", cell: (job: Job) => <Outcome job={job} /> },
  excerpt: {
    name: "Text",
    kind: "main",
    cell: ({ id, kind, question, excerpt }) => (
      <div className="lines">
        {question !== excerpt && <small dir={dirOf(question)}>{question}</small>}
        <Link className="plain" dir={dirOf(excerpt)} to={jobPath(id)}>
          {excerpt?.trim() || `${words(kind)} ${shortId(id)}`}
        </Link>
      </div>
    ),
  },
  risk: { name: "Risk", minor: true, cell: (job) => <Meter value={job.risk} tone={lookOf(job.decision ?? "").tone} /> },
  kind: { name: "Kind", minor: true, cell: (job) => <span className="soft">{words(job.kind)}</span> },
  took: { name: "Took", kind: "number", minor: true, cell: (job: Job) => elapsed(job.created_at, job.finished_at) },
  accepted: { name: "Accepted", minor: true, cell: (job: Job) => <Time at={job.created_at} /> },
} satisfies Record<string, Column<Schemas["ListedJob"]>>;

/** Options for a mutation that submits a job, which open that job. */
export function useOpensJob() {
  const navigate = useNavigate();
  return { ...quiet, onSuccess: (job: { id: string }) => navigate(jobPath(job.id)) };
}
