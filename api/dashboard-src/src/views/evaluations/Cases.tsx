import { api, paged, pagedLive, type Reply, type Schemas } from "@/api/client";
import { score, words } from "@/text/format";
import { dirOf, unescaped } from "@/text/scripts";
import { Badge, Tag } from "@/ui/Badge";
import { Card } from "@/ui/Card";
import { Meter } from "@/ui/figures";
import { ChoiceFilter, useAddress } from "@/ui/filters";
import { Empty } from "@/ui/states";
import { Paged } from "@/ui/Table";
import { lookOf } from "@/ui/tones";
import { Answer } from "@/verdicts/Answer";
import type { Job } from "../jobs/parts";

export type CaseResult = Reply<"/v1/evaluations/{job_id}/cases">["items"][number];

const STATUSES: Schemas["CaseStatus"][] = ["errored", "failed", "unmeasured", "passed"];

export function Cases({ job, tags }: { job: Job; tags: string[] }) {
  const address = useAddress();
  const query = { status: address.get<Schemas["CaseStatus"]>("status"), tag: address.get("tag"), limit: 20 };
  const cases = api.useInfiniteQuery(
    "get",
    "/v1/evaluations/{job_id}/cases",
    { params: { path: { job_id: job.id }, query } },
    job.finished_at ? paged : pagedLive,
  );
  const filters = (
    <>
      <ChoiceFilter name="status" label="Outcome" options={STATUSES} />
      {tags.length > 0 && <ChoiceFilter name="tag" label="Tag" options={tags} verbatim />}
    </>
  );
  return (
    <Card title="Cases, worst first" aside={filters} flush>
      <Paged query={cases}>{(rows) => <CaseList cases={rows} none="No such cases" />}</Paged>
    </Card>
  );
}

export function CaseList({ cases, none }: { cases: CaseResult[]; none: string }) {
  if (!cases.length) return <Empty title={none} />;
  return (
    <ol className="items">
      {cases.map((result, index) => (
        <Case key={index} result={result} />
      ))}
    </ol>
  );
}

function Case({ result }: { result: CaseResult }) {
  const { id, question, tags, passed, error, metrics, answer, failed_claims = [], problems = [] } = result;
  const status = error ? "errored" : passed === null ? "unmeasured" : passed ? "passed" : "failed";
  return (
    <li className="stack tight">
      <div className="row">
        <Badge label={status} />
        <strong dir={dirOf(question)}>{question ?? id}</strong>
        {question && <code className="soft">{id}</code>}
        {tags.map((tag) => (
          <Tag key={tag}>{tag}</Tag>
        ))}
        <span className="pushed">
          <Meter value={metrics.score}>{score(metrics.score)}</Meter>
        </span>
      </div>
      {answer && <Answer text={answer} claims={failed_claims} />}
      {failed_claims.map(({ start, label, reason, evidence }) => (
        <div key={start} className="stack tight">
          <p className="toned" data-tone={lookOf(label).tone}>
            {words(label)}: {reason}
          </p>
          {evidence.map(([source, passage], index) => (
            <blockquote key={index} className="text" dir={dirOf(passage)}>
              <cite dir="ltr">[{source}]</cite>
              {unescaped(passage ?? "")}
            </blockquote>
          ))}
        </div>
      ))}
      {[...problems, ...(error ? [error] : [])].map((problem) => (
        <p key={problem} className="soft" dir="auto">
          {problem}
        </p>
      ))}
    </li>
  );
}
