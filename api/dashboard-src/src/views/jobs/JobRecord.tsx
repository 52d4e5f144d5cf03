import { Link } from "react-router";
import { api, ofJob, pagedLive } from "@/api/client";
import { elapsed } from "@/text/format";
import { Card } from "@/ui/Card";
import { Facts, Json, Time } from "@/ui/figures";
import { Loaded } from "@/ui/states";
import { PagedTable } from "@/ui/Table";
import { Entry } from "../ledger/Entry";
import { Deliveries } from "../settings/Deliveries";
import { JOB_COLUMNS, type Job, JobLink } from "./parts";
import { RepairCard } from "./RepairCard";

/** What the service keeps about a job of any kind, besides its result. */
export function JobRecord({ job }: { job: Job }) {
  const children = api.useInfiniteQuery("get", "/v1/jobs", { params: { query: { parent_id: job.id } } }, pagedLive);
  const kinds = [job, ...(children.data?.pages[0]?.items ?? [])].map(({ kind }) => kind);
  const { outcome, excerpt, kind, accepted } = JOB_COLUMNS;
  return (
    <>
      {kinds.includes("repair") && <RepairCard jobId={job.id} />}
      {kinds.slice(1).some((kind) => kind !== "repair") && (
        <Card title="Jobs that came of this one" flush>
          <PagedTable query={children} rowKey={(child) => child.id} columns={[outcome, excerpt, kind, accepted]} />
        </Card>
      )}
      <div className="columns">
        <Details job={job} />
        {job.finished_at && <LedgerCard jobId={job.id} />}
      </div>
      {job.finished_at && <Deliveries title="Webhook deliveries" filter={{ job_id: job.id }} />}
    </>
  );
}

function Details({ job }: { job: Job }) {
  const labelled = (name: "model" | "prompt" | "trace_id") =>
    job[name] && <Link to={`/jobs?${new URLSearchParams({ [name]: job[name] })}`}>{job[name]}</Link>;
  return (
    <Card title="Details" aside={<code>{job.id}</code>}>
      <Facts
        facts={{
          Accepted: <Time at={job.created_at} />,
          Waited: elapsed(job.created_at, job.started_at),
          Took: elapsed(job.created_at, job.finished_at),
          Policy: <Link to={`/settings?version=${job.policy_version}`}>Version {job.policy_version}</Link>,
          Model: labelled("model"),
          Prompt: labelled("prompt"),
          Trace: labelled("trace_id"),
          Parent: job.parent_id && <JobLink id={job.parent_id} />,
          Deadline: job.deadline && <Time at={job.deadline} />,
        }}
      />
      {job.metadata && <Json value={job.metadata} />}
    </Card>
  );
}

function LedgerCard({ jobId }: { jobId: string }) {
  const entry = api.useQuery("get", "/v1/jobs/{job_id}/entry", ofJob(jobId));
  return (
    <Card title="Ledger entry">
      <Loaded query={entry}>{(link) => <Entry link={link} />}</Loaded>
    </Card>
  );
}

/** What the ledger keeps of a job that was erased. Nothing, if there never was such a job. */
export function Remains({ jobId }: { jobId: string }) {
  const entry = api.useQuery("get", "/v1/jobs/{job_id}/entry", ofJob(jobId)).data;
  return (
    entry && (
      <Card title="Ledger entry" aside="It holds no text, so it stays">
        <Entry link={entry} />
      </Card>
    )
  );
}
