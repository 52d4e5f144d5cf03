import { Link } from "react-router";
import { api, basedOn, readOnce, type Schemas } from "@/api/client";
import { changesBetween, type Settings } from "@/text/changes";
import { count, plural } from "@/text/format";
import { Badge } from "@/ui/Badge";
import { Changes } from "@/ui/Changes";
import { Dialog } from "@/ui/dialogs";
import { Form } from "@/ui/forms";
import { Loaded } from "@/ui/states";
import { Table } from "@/ui/Table";
import { DECISIONS } from "@/verdicts/decisions";
import { jobPath } from "../jobs/parts";

interface Props {
  /** Gives the policy to store, from the one in force. So what others have changed meanwhile stays. */
  edit: (inForce: Settings) => Schemas["ProjectPolicy"];
  onApplied: () => void;
  onClose: () => void;
}

/** Shows what would change in the policy and in past decisions, then offers to apply it. */
export function ApplyDialog({ edit, onApplied, onClose }: Props) {
  const inForce = api.useQuery("get", "/v1/policy", undefined, readOnce);
  const apply = api.useMutation("put", "/v1/policy", { onSuccess: onApplied });
  return (
    <Dialog title="What would change" onClose={onClose}>
      <Loaded query={inForce}>
        {({ version, policy: before }) => {
          const policy = edit(before);
          return (
            <Form
              action={apply}
              submit="Apply the policy"
              disabled={changesBetween(before, policy).length === 0}
              onSubmit={() => apply.mutate({ ...basedOn(version), body: policy })}
            >
              <Changes before={before} after={policy} />
              <Replayed gate={policy.gate ?? {}} />
              <small>Applying it affects new jobs only. Past decisions stay as they are.</small>
            </Form>
          );
        }}
      </Loaded>
    </Dialog>
  );
}

function Replayed({ gate }: { gate: Schemas["Policy"] }) {
  const replay = api.useQuery("post", "/v1/policy/replay", { body: { gate } }, readOnce);
  return <Loaded query={replay}>{(replay) => <Replay {...replay} />}</Loaded>;
}

function Replay({ answers, truncated, before, after, changes }: Schemas["Replay"]) {
  const changed = changes.reduce((sum, change) => sum + change.answers, 0);
  return (
    <>
      <p>
        Of {truncated && "the newest "}
        {plural(answers, "answer")}, <strong>{count(changed)} would have had another decision</strong>.
      </p>
      <div className="card">
        <Table
          rows={DECISIONS}
          columns={[
            { name: "Decision", cell: (decision) => <Badge label={decision} /> },
            { name: "At the time", kind: "number", cell: (decision) => count(before[decision]) },
            { name: "With this gate", kind: "number", cell: (decision) => count(after[decision]) },
          ]}
        />
      </div>
      {changes.map(({ before, after, answers, faithful, unfaithful, examples }) => (
        <details key={before + after}>
          <summary>
            {count(answers)} from {before} to {after}. Reviews found {count(faithful)} faithful and {count(unfaithful)}{" "}
            not.
          </summary>
          <ul>
            {examples.map(({ job_id, claim }) => (
              <li key={job_id}>
                <Link dir="auto" to={jobPath(job_id)} target="_blank">
                  {claim}
                </Link>
              </li>
            ))}
          </ul>
        </details>
      ))}
    </>
  );
}
