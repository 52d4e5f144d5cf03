import { useState } from "react";
import { useNavigate, useSearchParams } from "react-router";
import { api, type Schemas } from "@/api/client";
import { useMay } from "@/api/rights";
import { withChanges } from "@/text/changes";
import { count, percent, score, words } from "@/text/format";
import { Badge } from "@/ui/Badge";
import { Card } from "@/ui/Card";
import { Form, Input } from "@/ui/forms";
import { Loaded, Notice } from "@/ui/states";
import { Table } from "@/ui/Table";
import { ApplyDialog } from "../settings/ApplyDialog";

// Not given to the router, which forgets its defaults once the address has been set.
const DEFAULTS: Record<string, string> = { blocks: "1" };
const PERCENT = { type: "number", min: 0.01, max: 99.99, step: "any" };

export function Calibration() {
  const [search, setSearch] = useSearchParams();
  const given = (name: string) => search.get(name) ?? DEFAULTS[name] ?? "";
  const shareOf = (name: string) => Number(given(name)) / 100 || undefined;
  const query = { false_blocks: shareOf("blocks"), false_alarms: shareOf("alarms"), confidence: shareOf("confidence") };
  const fit = api.useQuery("get", "/v1/reviews/fit", { params: { query } });
  const field = (name: string) => ({ ...PERCENT, name, defaultValue: given(name) });
  return (
    <>
      <Card title="Budget">
        <Form
          key={search.toString()}
          submit="Fit the thresholds"
          onSubmit={({ text }) =>
            setSearch({ blocks: text("blocks"), alarms: text("alarms"), confidence: text("confidence") })
          }
        >
          <div className="fields">
            <Input label="Block at most (%)" hint="Of faithful answers." required {...field("blocks")} />
            <Input label="Block or flag at most (%)" hint="Of faithful answers. Optional." {...field("alarms")} />
            <Input
              label="Confidence (%)"
              hint="That the true share is within the budget."
              placeholder={fit.data && `${Math.round(fit.data.confidence * 100)}`}
              {...field("confidence")}
            />
          </div>
        </Form>
      </Card>
      <Loaded query={fit}>{(fit) => <Fit {...fit} />}</Loaded>
    </>
  );
}

function Fit({ thresholds, strata, checkers }: Schemas["ReviewFit"]) {
  const navigate = useNavigate();
  const mayApply = useMay("admin");
  const fitted = thresholds.flatMap(({ status, setting, value }) =>
    status === "fitted" ? { path: ["gate", setting], after: value } : [],
  );
  const [replaying, setReplaying] = useState(false);
  return (
    <div className="columns with-aside">
      <div className="stack">
        {checkers.length > 1 && (
          <Notice label="flagged" title="The reviewed verdicts come from more than one version of the checker" />
        )}
        {thresholds.map((threshold) => (
          <Threshold key={threshold.setting} {...threshold} />
        ))}
        {mayApply && fitted.length > 0 && (
          <div>
            <button type="button" className="primary" onClick={() => setReplaying(true)}>
              See what would change
            </button>
          </div>
        )}
        {replaying && (
          <ApplyDialog
            edit={(policy) => withChanges(policy, fitted)}
            onApplied={() => navigate("/settings")}
            onClose={() => setReplaying(false)}
          />
        )}
      </div>
      <Card title="The sample" flush>
        <Table
          rows={strata}
          columns={[
            { name: "Answers", cell: ({ stratum }) => <Badge label={stratum} /> },
            { name: "All", kind: "number", cell: (row) => count(row.answers) },
            { name: "Reviewed", kind: "number", cell: (row) => count(row.labelled) },
            { name: "Unfaithful", kind: "number", cell: (row) => count(row.unfaithful) },
          ]}
        />
      </Card>
    </div>
  );
}

function Threshold({ setting, status, value, before, after, bound, message }: Schemas["Threshold"]) {
  const verb = setting === "block_at" ? "blocked" : "caught";
  const aside = <Badge label={status}>{value === null ? undefined : `Fitted: ${score(value)}`}</Badge>;
  return (
    <Card title={setting === "block_at" ? "Threshold to block" : "Threshold to flag"} aside={aside} flush>
      <p className="card-body">{message}</p>
      <Table
        rows={["faithful", "unfaithful"] as const}
        columns={[
          { name: "Share of", kind: "main", cell: (truth) => `${words(truth)} answers ${verb}` },
          { name: "Now", kind: "number", cell: (truth) => percent(before[truth]) },
          { name: "Fitted", kind: "number", cell: (truth) => percent(after?.[truth]) },
          { name: "At most", kind: "number", cell: (truth) => percent(truth === "faithful" ? bound : null) },
        ]}
      />
    </Card>
  );
}
