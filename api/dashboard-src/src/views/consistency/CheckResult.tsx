import { api, ofJob, type Schemas } from "@/api/client";
import { count, decimal, words } from "@/text/format";
import { dirOf } from "@/text/scripts";
import { Badge, Tag } from "@/ui/Badge";
import { Card } from "@/ui/Card";
import { Meter, Stat } from "@/ui/figures";
import { Loaded, Notice } from "@/ui/states";
import { Table } from "@/ui/Table";
import type { Job } from "../jobs/parts";
import { type Cluster, Clusters } from "./Clusters";

function clustersOf({ clusters }: Schemas["Consistency"], samples: string[] = []) {
  return clusters.map(({ text, members, size, refusal }) => ({
    size,
    refusal,
    texts: [...new Set([text, ...members.flatMap((member) => samples[member] ?? [])])],
  }));
}

export function CheckResult({ job }: { job: Job }) {
  const check = api.useQuery("get", "/v1/consistency-checks/{job_id}", ofJob(job.id));
  return (
    <Loaded query={check}>
      {({ result, question, samples }) => {
        if (!result) return null;
        const asked = "connections" in result ? result : undefined;
        const reports = [...(asked?.connections ?? []), ...(asked?.cross_exam ? [asked.cross_exam] : [])];
        const among = [result, ...reports.map((report) => report.consistency)].flatMap((found) => clustersOf(found));
        return (
          <>
            <Notice label={result.verdict} title={words(result.verdict)}>
              {result.summary}
            </Notice>
            <div className="stats">
              <Stat name="Meanings" value={count(result.clusters.length)} />
              <Stat name="Entropy" value={decimal(result.entropy)} note="Bits" />
              <Stat name="Risk of the answer" value={decimal(result.risk)} note="A ranking, not a chance" />
              <Stat name="Blank samples" value={count(result.empty)} />
            </div>
            <div className="columns">
              <Card title="Clusters of meaning">
                {question && (
                  <blockquote className="text" dir={dirOf(question)}>
                    {question}
                  </blockquote>
                )}
                <Clusters clusters={clustersOf(result, asked?.samples ?? samples ?? [])} among={among} />
              </Card>
              <ClaimRisks claims={result.claims} />
            </div>
            {samples && <SentSamples samples={samples} />}
            {asked && (
              <div className="columns">
                {asked.connections.map((report) => (
                  <Sampled key={report.connection} title={report.connection} among={among} {...report} />
                ))}
                {asked.cross_exam && (
                  <Sampled title="Paraphrases of the question" among={among} {...asked.cross_exam} />
                )}
              </div>
            )}
          </>
        );
      }}
    </Loaded>
  );
}

function SentSamples({ samples }: { samples: string[] }) {
  return (
    <Card title="The samples" flush>
      <Table
        rows={samples}
        columns={[
          { name: "Number", cell: (_, index) => index + 1 },
          {
            name: "Sample",
            kind: "prose",
            cell: (text) => (
              <p className="text" dir={dirOf(text)}>
                {text.trim() ? text : <Tag>Blank</Tag>}
              </p>
            ),
          },
        ]}
      />
    </Card>
  );
}

function ClaimRisks({ claims }: { claims: Schemas["ClaimRisk"][] }) {
  return (
    <Card title="What the other samples say of the answer" flush>
      <Table
        rows={claims.filter((claim) => !claim.skipped)}
        empty={<p className="card-body soft">The answer has no claim to weigh.</p>}
        columns={[
          { name: "Claim", kind: "prose", cell: (claim) => claim.text },
          { name: "For", kind: "number", cell: (claim) => claim.supported_by },
          { name: "Against", kind: "number", cell: (claim) => claim.contradicted_by },
          { name: "Risk", minor: true, cell: (claim) => <Meter value={claim.risk} /> },
        ]}
      />
    </Card>
  );
}

function Sampled({
  title,
  among,
  consistency,
  samples,
  usage,
}: { title: string; among: Cluster[] } & Omit<Schemas["ConnectionReport"], "connection">) {
  return (
    <Card title={title} aside={<Badge label={consistency.verdict} />}>
      <Clusters clusters={clustersOf(consistency, samples)} among={among} />
      {usage.errors.map((error) => (
        <Notice key={error} label="error" title={error} />
      ))}
    </Card>
  );
}
