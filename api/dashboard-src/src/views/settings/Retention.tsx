import { api, basedOn } from "@/api/client";
import { plural } from "@/text/format";
import { Card } from "@/ui/Card";
import { Changes } from "@/ui/Changes";
import { Ask } from "@/ui/dialogs";
import { Input, type Values } from "@/ui/forms";
import { Loaded } from "@/ui/states";

const retentionOf = (values: Values) => ({ retention_days: values.number("days") ?? null });

export function Retention() {
  const project = api.useQuery("get", "/v1/project");
  const save = api.useMutation("patch", "/v1/project");
  return (
    <Loaded query={project}>
      {({ retention_days: days, revision }) => (
        <Card title="How long jobs are kept">
          <p>
            {days
              ? `Jobs are erased ${plural(days, "day")} after they were accepted.`
              : "Jobs are kept until you erase them."}{" "}
            <span className="soft">Erasing a job removes every copy of its text. Its ledger entry stays.</span>
          </p>
          <div>
            <Ask
              button="Change"
              title="Change the retention"
              submit="Save"
              action={save}
              input={(values) => ({ ...basedOn(revision), body: retentionOf(values) })}
              preview={(values) => <Changes before={{ retention_days: days }} after={retentionOf(values)} />}
            >
              <Input
                label="Days"
                name="days"
                type="number"
                min={1}
                defaultValue={days ?? ""}
                hint="Older jobs are erased for good within a minute. Leave it empty to keep them."
              />
            </Ask>
          </div>
        </Card>
      )}
    </Loaded>
  );
}
