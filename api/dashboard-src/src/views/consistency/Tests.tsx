import { api, basedOn, type Schemas } from "@/api/client";
import { words } from "@/text/format";
import { Card } from "@/ui/Card";
import { Changes, settingInWords } from "@/ui/Changes";
import { Ask, Opener } from "@/ui/dialogs";
import { Table } from "@/ui/Table";
import { ofSuite, readTest, TestFields } from "./TestFields";

type Test = Schemas["Test"];

/** A suite's tests, to read, add, edit and remove. */
export function Tests({ name, suite, revision }: Schemas["SuiteView"]) {
  const save = api.useMutation("put", "/v1/suites/{suite_name}");
  const having = (tests: Test[]) => ({ ...ofSuite(name), ...basedOn(revision), body: { ...suite, tests } });
  const add = (
    <Ask
      button="Add a test"
      title="Add a test"
      submit="Save"
      action={save}
      input={(values) => having([...suite.tests, readTest(values)])}
    >
      <TestFields />
    </Ask>
  );

  function controls(test: Test, index: number) {
    return (
      <>
        <Opener button="Show" className="ghost" title={test.name}>
          {() => <TestSettings test={test} />}
        </Opener>
        <Ask
          button="Edit"
          className="ghost"
          title={`Edit ${test.name}`}
          submit="Save"
          action={save}
          input={(values) => having(suite.tests.with(index, { ...test, ...readTest(values) }))}
          preview={(values) => <Changes before={test} after={readTest(values)} />}
        >
          <TestFields test={test} />
        </Ask>
        {suite.tests.length > 1 && (
          <Ask
            button="Remove"
            className="ghost"
            title={`Remove ${test.name}?`}
            submit="Remove it"
            action={save}
            input={() => having(suite.tests.toSpliced(index, 1))}
          >
            <p>Earlier runs keep what they found for it.</p>
          </Ask>
        )}
      </>
    );
  }

  return (
    <Card title="Tests" aside={add} flush>
      <Table
        rows={suite.tests}
        rowKey={(test) => test.name}
        columns={[
          { name: "Name", cell: (test) => test.name },
          { name: "Prompt", kind: "main", cell: (test) => <span title={test.prompt}>{test.prompt}</span> },
          { name: "Show or change", kind: "controls", cell: controls },
        ]}
      />
    </Card>
  );
}

function TestSettings({ test: { name: _, prompt, ...others } }: { test: Test }) {
  return (
    <Table
      rows={Object.entries({ prompt, ...others }).filter(([, value]) => value !== null)}
      columns={[
        { name: "Setting", cell: ([name]) => words(name) },
        {
          name: "Value",
          kind: "prose",
          cell: ([, value]) => (
            <p className="text" dir="auto">
              {settingInWords(value)}
            </p>
          ),
        },
      ]}
    />
  );
}
