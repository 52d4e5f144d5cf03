import { api, basedOn, pagedLive, type Schemas } from "@/api/client";
import { Only } from "@/api/rights";
import { Badge, Tag } from "@/ui/Badge";
import { ActionButton, SecretDialog } from "@/ui/buttons";
import { Card } from "@/ui/Card";
import { Changes } from "@/ui/Changes";
import { Ask } from "@/ui/dialogs";
import { Checkbox, Choices, Input, type Values } from "@/ui/forms";
import { Empty, Loaded } from "@/ui/states";
import { Paged } from "@/ui/Table";
import { Deliveries } from "./Deliveries";

type Webhook = Schemas["WebhookView"];

const fieldsOf = (values: Values) => ({ url: values.text("url"), events: values.all("events") });
const editOf = (values: Values) => ({ ...fieldsOf(values), enabled: !!values.text("enabled") });

export function Webhooks() {
  return (
    <>
      <Only right="admin">
        <Subscribed />
      </Only>
      <Deliveries title="Deliveries" filter={{}} />
    </>
  );
}

function Subscribed() {
  const webhooks = api.useInfiniteQuery("get", "/v1/webhooks", {}, pagedLive);
  const create = api.useMutation("post", "/v1/webhooks", { gcTime: 0 });
  const add = (
    <Ask
      button="Add a webhook"
      className="primary"
      title="Add a webhook"
      submit="Add"
      action={create}
      input={(values) => ({ body: fieldsOf(values) })}
    >
      <Fields url="" events={["answer.blocked"]} />
    </Ask>
  );
  return (
    <Card title="Webhooks" aside={add} flush>
      <SecretDialog title="Its signing secret" secret={create.data?.secret} onClose={create.reset} />
      <Paged query={webhooks}>
        {(rows) =>
          rows.length ? (
            <ul className="items">
              {rows.map((webhook) => (
                <Item key={webhook.id} webhook={webhook} />
              ))}
            </ul>
          ) : (
            <Empty title="No webhooks">Add one to hear of blocked answers as they happen.</Empty>
          )
        }
      </Paged>
    </Card>
  );
}

function Fields({ url, events }: Pick<Webhook, "url" | "events">) {
  const known = api.useQuery("get", "/v1/events");
  return (
    <>
      <Input label="URL" name="url" type="url" required defaultValue={url} />
      <Loaded query={known}>
        {({ items }) => <Choices label="Events" name="events" options={items} chosen={events} />}
      </Loaded>
    </>
  );
}

function Item({ webhook }: { webhook: Webhook }) {
  const own = { params: { path: { webhook_id: webhook.id } } };
  const test = api.useMutation("post", "/v1/webhooks/{webhook_id}/test");
  const change = api.useMutation("patch", "/v1/webhooks/{webhook_id}");
  const rotate = api.useMutation("post", "/v1/webhooks/{webhook_id}/rotate-secret", { gcTime: 0 });
  const remove = api.useMutation("delete", "/v1/webhooks/{webhook_id}");
  return (
    <li className="stack tight">
      <div className="row">
        <Badge label={webhook.enabled ? (webhook.failing ? "failing" : "active") : "disabled"} />
        <code>{webhook.url}</code>
      </div>
      <div className="row">
        {webhook.events.map((event) => (
          <Tag key={event}>{event}</Tag>
        ))}
        <div className="row pushed">
          <ActionButton action={test} onClick={() => test.mutate(own)}>
            Send a test
          </ActionButton>
          <Ask
            button="Edit"
            title="Edit the webhook"
            submit="Save"
            action={change}
            input={(values) => ({ ...own, ...basedOn(webhook.revision), body: editOf(values) })}
            preview={(values) => <Changes before={webhook} after={editOf(values)} />}
          >
            <Fields {...webhook} />
            <Checkbox label="Enabled" name="enabled" defaultChecked={webhook.enabled} />
          </Ask>
          <Ask button="New secret" title="Replace the secret?" submit="Replace it" action={rotate} input={() => own}>
            <p>For a day, deliveries are signed with both the old secret and the new.</p>
          </Ask>
          <Ask button="Delete" title="Delete this webhook?" submit="Delete it" action={remove} input={() => own}>
            <p>Its deliveries go with it, those that still wait too.</p>
          </Ask>
        </div>
      </div>
      <SecretDialog title="Its new signing secret" secret={rotate.data?.secret} onClose={rotate.reset} />
    </li>
  );
}
