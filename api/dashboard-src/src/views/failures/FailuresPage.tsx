import { keepPreviousData } from "@tanstack/react-query";
import { Link } from "react-router";
import { api, paged, type Schemas } from "@/api/client";
import { plural } from "@/text/format";
import { dirOf, unescaped } from "@/text/scripts";
import { Card } from "@/ui/Card";
import { Opener } from "@/ui/dialogs";
import { Time } from "@/ui/figures";
import { useAddress } from "@/ui/filters";
import { Segments } from "@/ui/forms";
import { Page } from "@/ui/Page";
import { Empty, Loaded } from "@/ui/states";
import { PagedTable, Table } from "@/ui/Table";

type Group = Schemas["GroupView"];

const PERIODS = { "1": "Day", "7": "Week", "30": "Month" };
const REFRESH_MILLISECONDS = 10_000;

export function FailuresPage() {
  const address = useAddress();
  const days = address.get<keyof typeof PERIODS>("days") ?? "7";
  return (
    <Page
      title="Failed claims"
      about="What answers get wrong, grouped by meaning, the commonest first."
      actions={
        <Segments label="Period" options={PERIODS} value={days} onChange={(next) => address.set("days", next)} />
      }
    >
      <Groups title="What the sources contradict" label="contradicted" days={Number(days)} />
      <Groups title="What the sources do not cover" label="unsupported" days={Number(days)} />
    </Page>
  );
}

function Groups({ title, ...query }: { title: string; label: Group["label"]; days: number }) {
  const groups = api.useQuery(
    "get",
    "/v1/failed-claims",
    { params: { query } },
    { refetchInterval: REFRESH_MILLISECONDS, placeholderData: keepPreviousData },
  );
  return (
    <Card title={title} flush>
      <Loaded query={groups}>
        {({ items }) => (
          <Table
            rows={items}
            rowKey={({ id }) => id}
            empty={<Empty title="No such claims in this period" />}
            columns={[
              { name: "Says", kind: "prose", cell: (group) => <Says {...group} /> },
              { name: "Last seen", minor: true, cell: (group) => <Time at={group.last_seen} /> },
              {
                name: "Answers",
                kind: "controls",
                cell: ({ id, answers }) => (
                  <Opener button={plural(answers, "answer")} title="Answers that say this">
                    {() => <Jobs id={id} />}
                  </Opener>
                ),
              },
            ]}
          />
        )}
      </Loaded>
    </Card>
  );
}

function Says({ says, evidence }: Group) {
  return (
    <div className="stack tight">
      <p dir={dirOf(says)}>{says}</p>
      {evidence && (
        <blockquote dir={dirOf(evidence.text)}>
          <strong dir="auto">
            {evidence.page ? `${evidence.source_id} page ${evidence.page}` : evidence.source_id}
          </strong>{" "}
          {unescaped(evidence.text ?? "This source has been erased.")}
        </blockquote>
      )}
    </div>
  );
}

function Jobs({ id }: { id: string }) {
  const path = { group_id: id };
  const claims = api.useInfiniteQuery("get", "/v1/failed-claims/{group_id}/jobs", { params: { path } }, paged);
  return (
    <PagedTable
      query={claims}
      columns={[
        {
          name: "Claim",
          kind: "prose",
          cell: ({ job_id, claim, wording }) => <Link to={`/jobs/${job_id}?claim=${claim + 1}`}>{wording}</Link>,
        },
        { name: "When", cell: (row) => <Time at={row.created_at} /> },
      ]}
    />
  );
}
