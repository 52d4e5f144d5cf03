import { Link, useNavigate, useParams } from "react-router";
import { api, isGone, ofJob, quiet, useJob } from "@/api/client";
import { Only } from "@/api/rights";
import { shortId } from "@/text/format";
import { ActionButton } from "@/ui/buttons";
import { Ask } from "@/ui/dialogs";
import { Page } from "@/ui/Page";
import { Loaded } from "@/ui/states";
import { forget } from "../playground/remembered";
import { JobRecord, Remains } from "./JobRecord";
import { KINDS } from "./kinds";
import { type Job, Unfinished, useOpensJob } from "./parts";

export function JobPage() {
  const { id = "" } = useParams();
  return <JobView key={id} id={id} />;
}

function JobView({ id }: { id: string }) {
  const job = useJob(id);
  const kind = job.data && KINDS[job.data.kind];
  return (
    <Page
      title={`${kind?.title ?? "Job"} ${shortId(id)}`}
      parent={kind?.list ?? { to: "/jobs", title: "Jobs" }}
      actions={
        job.data && (
          <Only right="admin">
            <Actions job={job.data} />
          </Only>
        )
      }
    >
      <Loaded query={job}>
        {(job) => (
          <>
            <Unfinished job={job} />
            {kind && (job.status === "done" || kind.growing) && <kind.Result job={job} />}
            <JobRecord job={job} />
          </>
        )}
      </Loaded>
      {isGone(job.error) && <Remains jobId={id} />}
    </Page>
  );
}

function Actions({ job }: { job: Job }) {
  const navigate = useNavigate();
  const cancel = api.useMutation("post", "/v1/jobs/{job_id}/cancel");
  const retry = api.useMutation("post", "/v1/jobs/{job_id}/retry", useOpensJob());
  const erase = api.useMutation("delete", "/v1/jobs/{job_id}", {
    ...quiet,
    onSuccess() {
      forget(job.id);
      return navigate("/jobs");
    },
  });
  return (
    <>
      {job.decision && (
        <Link className="button" to={`/playground?job=${job.id}`}>
          Edit in the playground
        </Link>
      )}
      {!job.finished_at && (
        <ActionButton action={cancel} onClick={() => cancel.mutate(ofJob(job.id))}>
          Cancel the job
        </ActionButton>
      )}
      {job.finished_at && job.status !== "done" && (
        <ActionButton action={retry} onClick={() => retry.mutate(ofJob(job.id))}>
          Retry
        </ActionButton>
      )}
      <Ask button="Erase" title="Erase this job?" submit="Erase for good" action={erase} input={() => ofJob(job.id)}>
        <p>Every copy of its text goes, with its retries and repair attempts. The ledger keeps their entries.</p>
      </Ask>
    </>
  );
}
