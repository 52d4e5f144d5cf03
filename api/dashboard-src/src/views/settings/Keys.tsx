import { useQuery } from "@tanstack/react-query";
import { use } from "react";
import { api, http, paged, readAll, type Schemas } from "@/api/client";
import { Only, OwnKey } from "@/api/rights";
import { WayBack } from "@/shell/WayBack";
import { count } from "@/text/format";
import { Badge, Tag } from "@/ui/Badge";
import { SecretDialog } from "@/ui/buttons";
import { Card } from "@/ui/Card";
import { Ask } from "@/ui/dialogs";
import { Time } from "@/ui/figures";
import { Checkbox, Input, Select } from "@/ui/forms";
import { Loaded, Notice } from "@/ui/states";
import { PagedTable } from "@/ui/Table";

export function Keys() {
  return (
    <Only right="admin" otherwise={<Notice label="gone" title="Only an admin can see and create keys" />}>
      <KeyList />
    </Only>
  );
}

function KeyList() {
  const keys = api.useInfiniteQuery("get", "/v1/keys", {}, paged);
  const create = api.useMutation("post", "/v1/keys", { gcTime: 0 });
  const add = (
    <Ask
      button="Create a key"
      className="primary"
      title="Create a key"
      submit="Create"
      action={create}
      input={({ text, number }) => ({
        body: { name: text("name"), scope: text("scope") as Schemas["Scope"], rate_limit: number("rate") },
      })}
    >
      <Input label="Name" name="name" required maxLength={200} />
      <Select label="Scope" name="scope">
        <option value="submit">Submit: sends jobs and reads its own</option>
        <option value="read">Read: sees everything and changes nothing</option>
        <option value="review">Review: sees everything and marks verdicts</option>
        <option value="admin">Admin: does anything in the project</option>
      </Select>
      <Input label="Requests a minute" name="rate" type="number" min={1} hint="Empty for the service's own limit." />
    </Ask>
  );
  return (
    <Card title="API keys" aside={add} flush>
      <SecretDialog title="Your new key" secret={create.data?.key} onClose={create.reset} />
      <PagedTable
        query={keys}
        rowKey={(key) => key.id}
        columns={[
          { name: "Name", kind: "main", cell: (key) => key.name },
          { name: "Scope", cell: (key) => <Tag>{key.scope}</Tag> },
          { name: "Requests a minute", kind: "number", minor: true, cell: (key) => count(key.rate_limit) },
          { name: "Created", minor: true, cell: (key) => <Time at={key.created_at} /> },
          {
            name: "Revoke",
            kind: "controls",
            cell: (key) => (key.revoked_at ? <Badge label="revoked" /> : <Revoke {...key} />),
          },
        ]}
      />
    </Card>
  );
}

function Revoke({ id, name, scope }: Schemas["KeyView"]) {
  const revoke = api.useMutation("delete", "/v1/keys/{key_id}");
  return (
    <Ask
      button="Revoke"
      className="ghost"
      title={`Revoke ${name}?`}
      submit="Revoke it"
      action={revoke}
      input={() => ({ params: { path: { key_id: id } } })}
    >
      <p>It stops working at once, and browsers that signed in with it are signed out.</p>
      {scope === "admin" && <AdminWarning keyId={id} />}
    </Ask>
  );
}

function AdminWarning({ keyId }: { keyId: string }) {
  const isOwn = use(OwnKey)?.id === keyId;
  const project = api.useQuery("get", "/v1/project").data;
  const isLast = useQuery({
    queryKey: ["keys"],
    queryFn: () => readAll((page) => http.GET("/v1/keys", page)),
    select: (keys) => !keys.some(({ id, scope, revoked_at }) => id !== keyId && scope === "admin" && !revoked_at),
  });
  return (
    <Loaded query={isLast}>
      {(isLast) =>
        isLast ? (
          <>
            <Notice label="flagged" title="This is the project's last admin key">
              <p>Without it nobody can change the project or create a key. Create another admin key first.</p>
              <WayBack projectId={project?.id} />
            </Notice>
            <Checkbox label="Lock me out anyway" required />
          </>
        ) : (
          isOwn && <Notice label="flagged" title="You signed in with this key, so you will be signed out" />
        )
      }
    </Loaded>
  );
}
