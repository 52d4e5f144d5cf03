import { useState } from "react";
import { api, basedOn, type Schemas, useConnections } from "@/api/client";
import { duration, plural } from "@/text/format";
import { ActionButton } from "@/ui/buttons";
import { Card } from "@/ui/Card";
import { Ask } from "@/ui/dialogs";
import { Time } from "@/ui/figures";
import { Checkbox, Choices, Form, Input } from "@/ui/forms";
import { useOpensJob } from "../jobs/parts";
import { ModelChoices } from "./ModelChoices";
import { ofSuite } from "./TestFields";

const HOUR_SECONDS = 3600;

type Choice = Record<"tests" | "connections", string[]>;

export function RunForm({ stored }: { stored: Schemas["SuiteView"] }) {
  const tests = stored.suite.tests.map(({ name }) => name);
  // We keep what was unticked, so that the choice outlasts a change to the suite's tests.
  const [unticked, setUnticked] = useState<string[]>([]);
  const [connections, setConnections] = useState<string[]>([]);
  const choice = { tests: tests.filter((name) => !unticked.includes(name)), connections };
  const [evaluateOnly, setEvaluateOnly] = useState(false);
  const submit = api.useMutation("post", "/v1/consistency-checks", useOpensJob());
  // The API reads an empty choice as all of them.
  const chosen = choice.tests.length > 0;
  const plan = api.useQuery(
    "get",
    "/v1/suites/{suite_name}/plan",
    { params: { path: { suite_name: stored.name }, query: choice } },
    { enabled: !!useConnections().data?.length && chosen },
  );
  const calls = plan.data && (evaluateOnly ? 0 : plan.data.calls) + plan.data.judge_calls;
  const cost = chosen ? calls !== undefined && `About ${plural(calls, "call")} to models` : "Choose a test";
  return (
    <Card title="Run" aside={<Scheduling stored={stored} choice={choice} />}>
      <Form
        action={submit}
        submit={evaluateOnly ? "Evaluate" : "Run"}
        disabled={!chosen}
        beside={<small role="status">{cost}</small>}
        onChange={({ all }) => {
          setUnticked(tests.filter((name) => !all("tests").includes(name)));
          setConnections(all("connections"));
        }}
        onSubmit={() => submit.mutate({ body: { suite: stored.name, ...choice, evaluate_only: evaluateOnly } })}
      >
        <Choices label="Tests" name="tests" options={tests} chosen={choice.tests} />
        <ModelChoices hint="With none ticked, each test goes to the models that it names." />
        <Checkbox
          label="Only evaluate"
          hint="Score the newest stored replies again, against the tests as they are now."
          checked={evaluateOnly}
          onChange={() => setEvaluateOnly(!evaluateOnly)}
        />
      </Form>
    </Card>
  );
}

function Scheduling({ stored, choice }: { stored: Schemas["SuiteView"]; choice: Choice }) {
  const start = api.useMutation("put", "/v1/suites/{suite_name}/schedule");
  const stop = api.useMutation("delete", "/v1/suites/{suite_name}/schedule");
  if (stored.schedule) {
    return (
      <>
        Every {duration(stored.schedule.every_seconds)}, next <Time at={stored.next_run_at} />
        <ActionButton action={stop} onClick={() => stop.mutate(ofSuite(stored.name))}>
          Stop
        </ActionButton>
      </>
    );
  }
  return (
    <Ask
      button="Schedule"
      title="Run the chosen tests at intervals"
      submit="Start"
      action={start}
      input={({ number }) => ({
        ...ofSuite(stored.name),
        ...basedOn(stored.revision),
        body: { ...choice, every_seconds: (number("hours") ?? 0) * HOUR_SECONDS },
      })}
    >
      <Input
        label="Hours between runs"
        name="hours"
        type="number"
        min={1}
        defaultValue={24}
        required
        hint="The first is now."
      />
    </Ask>
  );
}
