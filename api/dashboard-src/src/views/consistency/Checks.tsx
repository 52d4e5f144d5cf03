import { api, pagedLive } from "@/api/client";
import { Only } from "@/api/rights";
import { Card } from "@/ui/Card";
import { Form, Input, TextArea } from "@/ui/forms";
import { Empty } from "@/ui/states";
import { PagedTable } from "@/ui/Table";
import { JOB_COLUMNS, useOpensJob } from "../jobs/parts";
import { ModelChoices } from "./ModelChoices";

export function Questions() {
  const submit = api.useMutation("post", "/v1/consistency-checks", useOpensJob());
  return (
    <div className="columns">
      <Only right="admin">
        <Card title="Put one question to models, several times">
          <Form
            action={submit}
            submit="Ask"
            onSubmit={({ text, all, number }) =>
              submit.mutate({
                body: {
                  question: text("question"),
                  connections: all("connections"),
                  repeats: number("repeats"),
                  temperature: number("temperature"),
                },
              })
            }
          >
            <TextArea label="Question" name="question" rows={3} required />
            <ModelChoices />
            <div className="fields">
              <Input label="Times to ask each" name="repeats" type="number" min={2} defaultValue={10} required />
              <Input
                label="Temperature"
                name="temperature"
                type="number"
                min={0}
                step="any"
                hint="Empty for the provider's own."
              />
            </div>
          </Form>
        </Card>
      </Only>
      <Earlier kind="question" />
    </div>
  );
}

export function Samples() {
  const submit = api.useMutation("post", "/v1/consistency-checks", useOpensJob());
  const lines = (text: string) => text.split("\n").filter((line) => line.trim());
  return (
    <div className="columns">
      <Only right="admin">
        <Card title="Check answers that you already have">
          <Form
            action={submit}
            submit="Check"
            onSubmit={({ text, optional }) =>
              submit.mutate({ body: { question: optional("question"), samples: lines(text("samples")) } })
            }
          >
            <Input label="Question" name="question" placeholder="Optional" />
            <TextArea
              label="Samples"
              name="samples"
              rows={8}
              required
              hint="One on each line. The risk is that of the first."
            />
          </Form>
        </Card>
      </Only>
      <Earlier kind="consistency" />
    </div>
  );
}

function Earlier({ kind }: { kind: string }) {
  const jobs = api.useInfiniteQuery("get", "/v1/jobs", { params: { query: { kind, limit: 15 } } }, pagedLive);
  const { outcome, excerpt, accepted } = JOB_COLUMNS;
  return (
    <Card title="Earlier checks" flush>
      <PagedTable
        query={jobs}
        rowKey={(job) => job.id}
        empty={<Empty title="None yet" />}
        columns={[outcome, excerpt, accepted]}
      />
    </Card>
  );
}
