import { useQuery } from "@tanstack/react-query";
import { api, basedOn, http, ofJob, paged, readAll, type Schemas } from "@/api/client";
import { Badge } from "@/ui/Badge";
import { Card } from "@/ui/Card";
import { Changes } from "@/ui/Changes";
import { Ask } from "@/ui/dialogs";
import { Time } from "@/ui/figures";
import { Checkbox, Input, type Values } from "@/ui/forms";
import { Loaded, Notice } from "@/ui/states";
import { PagedTable } from "@/ui/Table";
import { JobLink } from "../jobs/parts";

export function Baselines() {
  const baselines = api.useInfiniteQuery("get", "/v1/evaluation-baselines", {}, paged);
  return (
    <Card title="Baselines" flush>
      <PagedTable
        query={baselines}
        rowKey={(row) => row.id}
        empty={<p className="card-body soft">Pin an evaluation, and later ones of its name are compared with it.</p>}
        columns={[
          { name: "Name", kind: "main", cell: (row) => row.name },
          { name: "Evaluation", cell: ({ job_id }) => (job_id ? <JobLink id={job_id} /> : "Erased") },
          { name: "May worsen by", kind: "number", minor: true, cell: (row) => row.tolerance.max_regression },
          { name: "Pinned", minor: true, cell: (row) => <Time at={row.pinned_at} /> },
          { name: "Unpin", kind: "controls", cell: (row) => <Unpin {...row} /> },
        ]}
      />
    </Card>
  );
}

function Unpin({ id }: Schemas["BaselineView"]) {
  const unpin = api.useMutation("delete", "/v1/evaluation-baselines/{baseline_id}");
  return (
    <Ask
      button="Unpin"
      className="ghost"
      title="Unpin this baseline?"
      submit="Unpin it"
      action={unpin}
      input={() => ({ params: { path: { baseline_id: id } } })}
    >
      <p>Later evaluations are no longer compared with it. The evaluation itself stays.</p>
    </Ask>
  );
}

export function Pin({ jobId, name }: { jobId: string; name: string }) {
  const baseline = useQuery({
    queryKey: ["baselines"],
    queryFn: () => readAll((page) => http.GET("/v1/evaluation-baselines", page)),
    select: (all) => all.find((one) => one.name === name.trim()) ?? null,
  });
  return <Loaded query={baseline}>{(current) => <PinForm jobId={jobId} current={current} />}</Loaded>;
}

/** `current` is the baseline of this evaluation's name, which may be another evaluation. */
function PinForm({ jobId, current }: { jobId: string; current: Schemas["BaselineView"] | null }) {
  const pin = api.useMutation("put", "/v1/evaluations/{job_id}/baseline");
  const isPinned = current?.job_id === jobId;
  const replaces = current && !isPinned;
  const toleranceOf = ({ number, text }: Values) => ({
    ...current?.tolerance,
    max_regression: number("tolerance"),
    significant_only: !!text("significant"),
  });
  return (
    <>
      {isPinned && <Badge label="active">Pinned as the baseline</Badge>}
      <Ask
        button={isPinned ? "Change the tolerance" : "Pin as the baseline"}
        title="Hold later evaluations to this one"
        submit={isPinned ? "Save" : replaces ? "Replace the baseline" : "Pin it"}
        action={pin}
        input={(values) => ({ ...ofJob(jobId), ...basedOn(current?.revision), body: toleranceOf(values) })}
        preview={(values) => current && <Changes before={current.tolerance} after={toleranceOf(values)} />}
      >
        {replaces && (
          <Notice label="flagged" title={`This replaces the baseline of ${current.name}`}>
            That is {current.job_id ? <JobLink id={current.job_id} /> : "an erased evaluation"}, pinned on{" "}
            <Time at={current.pinned_at} />. Its tolerance stays unless you change it.
          </Notice>
        )}
        <Input
          label="A metric may worsen by"
          name="tolerance"
          type="number"
          min={0}
          max={1}
          step="any"
          required
          defaultValue={current?.tolerance.max_regression ?? 0.02}
        />
        <Checkbox
          label="Fail only on a change that is beyond noise"
          name="significant"
          defaultChecked={current?.tolerance.significant_only}
        />
      </Ask>
    </>
  );
}
