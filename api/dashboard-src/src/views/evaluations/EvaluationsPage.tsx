import { Link } from "react-router";
import { api, type Schemas } from "@/api/client";
import { count, score } from "@/text/format";
import { Badge, Tag } from "@/ui/Badge";
import { Card } from "@/ui/Card";
import { Meter } from "@/ui/figures";
import { Page } from "@/ui/Page";
import { Empty } from "@/ui/states";
import { PagedTable } from "@/ui/Table";
import { usePair } from "../compare/usePair";
import { JOB_COLUMNS, jobPath, Outcome } from "../jobs/parts";
import { Baselines } from "./Baselines";
import { UploadDataset } from "./UploadDataset";

export function EvaluationsPage() {
  const pair = usePair<Schemas["ListedEvaluation"]>((row) => row.status === "done");
  const evaluations = api.useInfiniteQuery("get", "/v1/evaluations", {}, pair.listing);
  const actions = (
    <>
      {pair.button}
      <UploadDataset />
    </>
  );
  return (
    <Page title="Evaluations" about="Score a dataset, and hold later runs to a baseline." actions={actions}>
      <Card flush>
        <PagedTable
          query={evaluations}
          rowKey={(row) => row.id}
          empty={<Empty title="No evaluations yet">Upload a file of questions, sources and answers.</Empty>}
          columns={[
            pair.column,
            {
              name: "Outcome",
              cell: (row) => (row.headline ? <Headline {...row.headline} gated={row.gated} /> : <Outcome job={row} />),
            },
            { name: "Name", kind: "main", cell: ({ id, name }) => <Link to={jobPath(id)}>{name}</Link> },
            {
              name: "Score",
              cell: ({ headline }) => <Meter value={headline?.metrics.score}>{score(headline?.metrics.score)}</Meter>,
            },
            { name: "Cases", kind: "number", minor: true, cell: (row) => count(row.total) },
            { name: "Failed", kind: "number", minor: true, cell: (row) => count(row.headline?.failed) },
            { name: "Judge", minor: true, cell: (row) => <Tag>{row.judge}</Tag> },
            JOB_COLUMNS.accepted,
          ]}
        />
      </Card>
      <Baselines />
    </Page>
  );
}

/** A run that passed its own gates has still not passed if it does not hold to its baseline. */
function Headline({ outcome, baseline, gated }: Schemas["Headline"] & { gated: boolean }) {
  if (outcome === "passed" && !gated && !baseline) return <Badge label="done">No gate</Badge>;
  if (outcome === "failed" || !baseline || baseline.outcome === "passed") return <Badge label={outcome} />;
  return <Badge label={baseline.outcome}>{baseline.outcome === "failed" ? "Regressed" : "Not compared"}</Badge>;
}
