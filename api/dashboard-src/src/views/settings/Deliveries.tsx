import { useQuery } from "@tanstack/react-query";
import { api, http, pagedLive, readAll, type Schemas } from "@/api/client";
import { useMay } from "@/api/rights";
import { duration, shortId } from "@/text/format";
import { Badge, Tag } from "@/ui/Badge";
import { Card } from "@/ui/Card";
import { Ask, Opener } from "@/ui/dialogs";
import { Facts, Json, Time } from "@/ui/figures";
import { PagedTable, Table } from "@/ui/Table";
import { JobLink } from "../jobs/parts";

const replyTo = (attempt?: Schemas["AttemptView"]) => attempt?.error ?? attempt?.status_code;

export function Deliveries({ title, filter }: { title: string; filter: { job_id?: string } }) {
  const deliveries = api.useInfiniteQuery("get", "/v1/deliveries", { params: { query: filter } }, pagedLive);
  // A URL can hold a token, so only an admin may read it.
  const webhooks = useQuery({
    queryKey: ["webhooks"],
    queryFn: () => readAll((page) => http.GET("/v1/webhooks", page)),
    enabled: useMay("admin"),
  });
  const nameOf = (webhookId: string) =>
    webhooks.data?.find(({ id }) => id === webhookId)?.url ?? `Webhook ${shortId(webhookId)}`;
  return (
    <Card title={title} flush>
      <PagedTable
        query={deliveries}
        rowKey={(delivery) => delivery.id}
        empty={<p className="card-body soft">Nothing has been sent to a webhook.</p>}
        columns={[
          { name: "Status", cell: ({ status }) => <Badge label={status} /> },
          { name: "Event", cell: ({ event }) => event },
          { name: "Webhook", kind: "main", cell: ({ webhook_id }) => nameOf(webhook_id) },
          { name: "Job", minor: true, cell: ({ job_id }) => job_id && <JobLink id={job_id} /> },
          { name: "Attempts", kind: "number", minor: true, cell: ({ attempts }) => attempts.length },
          { name: "Last reply", minor: true, cell: ({ attempts }) => <Tag>{replyTo(attempts.at(-1))}</Tag> },
          { name: "Created", minor: true, cell: ({ created_at }) => <Time at={created_at} /> },
          {
            name: "Details",
            kind: "controls",
            cell: (delivery) => <Details {...delivery} webhook={nameOf(delivery.webhook_id)} />,
          },
        ]}
      />
    </Card>
  );
}

function Details({ id, event, attempts, due, body, webhook }: Schemas["DeliveryView"] & { webhook: string }) {
  const redeliver = api.useMutation("post", "/v1/deliveries/{delivery_id}/redeliver");
  const mayRedeliver = useMay("admin");
  const opener = { button: "Show", className: "ghost", title: event };
  const details = (
    <>
      <Facts facts={{ Webhook: webhook, Id: <code>{id}</code>, "Next attempt": due && <Time at={due} /> }} />
      <Table
        rows={attempts}
        columns={[
          { name: "Attempt", cell: ({ at }) => <Time at={at} /> },
          { name: "Reply", kind: "prose", cell: replyTo },
          { name: "Took", kind: "number", cell: ({ seconds }) => duration(seconds) },
        ]}
      />
      <Json value={body} />
    </>
  );
  if (!mayRedeliver) return <Opener {...opener}>{() => details}</Opener>;
  return (
    <Ask
      {...opener}
      submit="Send it again"
      action={redeliver}
      input={() => ({ params: { path: { delivery_id: id } } })}
    >
      {details}
    </Ask>
  );
}
