import { keepPreviousData } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { Link, useLocation } from "react-router";
import { api } from "@/api/client";
import { plural } from "@/text/format";
import { Card } from "@/ui/Card";
import { ChoiceFilter, SuggestingFilter, TextFilter, TimeFilter, useAddress } from "@/ui/filters";
import { Page } from "@/ui/Page";
import { Empty } from "@/ui/states";
import { PagedTable } from "@/ui/Table";
import { DECISIONS } from "@/verdicts/decisions";
import { usePair } from "../compare/usePair";
import { KINDS } from "./kinds";
import { JOB_COLUMNS, type Job } from "./parts";

const STATUSES: Job["status"][] = ["queued", "running", "done", "failed", "cancelled"];
const FILTERS = ["search", "decision", "status", "kind", "model", "prompt", "trace_id"];

export function JobsPage() {
  const address = useAddress();
  const [since, until, ended_since] = ["since", "before", "ended"].map((name) =>
    new Date(address.get(name) ?? "").toJSON(),
  );
  const query = { ...Object.fromEntries(FILTERS.map((name) => [name, address.get(name)])), since, until, ended_since };
  // The overview counts jobs by when they ended, so its links bring this filter. It stays while it is edited.
  const [offersEnded] = useState(!!ended_since);
  const pair = usePair<Job>((job) => job.decision !== null);
  const jobs = api.useInfiniteQuery(
    "get",
    "/v1/jobs",
    { params: { query } },
    { ...pair.listing, placeholderData: keepPreviousData },
  );
  // Read again whenever the list changes, so that the two agree.
  const total = api.useQuery("get", "/v1/jobs/count", { params: { query } });
  useEffect(() => {
    if (jobs.data) void total.refetch();
  }, [jobs.data, total.refetch]);
  const labels = api.useQuery("get", "/v1/overview", { params: { query: { window: "quarter" } } }).data;
  const known = (rows: { label: string | null }[] = []) => rows.flatMap(({ label }) => label ?? []);
  const { outcome, excerpt, risk, kind, took, accepted } = JOB_COLUMNS;
  const empty = useLocation().search ? (
    <Empty title="No job matches">
      <Link to="/jobs">Clear the filters</Link>
    </Empty>
  ) : (
    <Empty title="No jobs yet">
      The <Link to="/">overview</Link> says how to send the first.
    </Empty>
  );
  return (
    <Page title="Jobs" about="Newest first. The list follows new jobs until you tick one." actions={pair.button}>
      <search className="filters">
        <TextFilter name="search" label="Search questions, answers, ids and metadata" placeholder="Search" />
        <ChoiceFilter name="decision" label="Decision" options={DECISIONS} />
        <ChoiceFilter name="status" label="Status" options={STATUSES} />
        <ChoiceFilter name="kind" label="Kind" options={Object.keys(KINDS)} />
        <SuggestingFilter name="model" label="Model" known={known(labels?.models)} />
        <SuggestingFilter name="prompt" label="Prompt" known={known(labels?.prompts)} />
        <TextFilter name="trace_id" label="Trace id" />
        <TimeFilter name="since" label="Since" />
        <TimeFilter name="before" label="Before" />
        {(offersEnded || ended_since) && <TimeFilter name="ended" label="Ended since" />}
        <div className="spread soft pushed" role="status">
          {total.data && `${total.data.more ? "Over " : ""}${plural(total.data.count, "job")}`}
        </div>
      </search>
      <Card flush>
        <PagedTable
          query={jobs}
          rowKey={(job) => job.id}
          empty={empty}
          columns={[
            pair.column,
            outcome,
            excerpt,
            risk,
            {
              name: "Labels",
              minor: true,
              cell: (job) => (
                <div className="lines labels">
                  <small dir="auto" title={job.model ?? undefined}>
                    {job.model}
                  </small>
                  <small dir="auto" title={job.prompt ?? undefined}>
                    {job.prompt}
                  </small>
                </div>
              ),
            },
            kind,
            took,
            accepted,
          ]}
        />
      </Card>
    </Page>
  );
}
