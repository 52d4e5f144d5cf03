import { Link, useNavigate } from "react-router";
import { api, basedOn, paged } from "@/api/client";
import { count } from "@/text/format";
import { Card } from "@/ui/Card";
import { Ask } from "@/ui/dialogs";
import { Time } from "@/ui/figures";
import { Input } from "@/ui/forms";
import { Empty } from "@/ui/states";
import { PagedTable } from "@/ui/Table";
import { JobLink } from "../jobs/parts";
import { ofSuite, readTest, suitePath, TestFields } from "./TestFields";

export function Suites() {
  const navigate = useNavigate();
  const suites = api.useInfiniteQuery("get", "/v1/suites", {}, paged);
  const create = api.useMutation("put", "/v1/suites/{suite_name}", {
    onSuccess: ({ name }) => navigate(suitePath(name)),
  });
  const add = (
    <Ask
      button="Start a suite"
      className="primary"
      title="Start a suite with its first test"
      submit="Save"
      action={create}
      input={(values) => ({
        ...ofSuite(values.text("suite").trim()),
        ...basedOn(),
        body: { tests: [readTest(values)] },
      })}
    >
      <Input
        label="Name of the suite"
        name="suite"
        required
        pattern="[^.\/][^\/]*"
        title="No slash, and no dot first."
      />
      <TestFields />
    </Ask>
  );
  return (
    <Card title="Suites" aside={add} flush>
      <PagedTable
        query={suites}
        empty={
          <Empty title="No suites yet">
            A suite is a set of prompts that you put to your models again and again. Start one here, or store a file
            with <code>upheld suites put</code>.
          </Empty>
        }
        columns={[
          { name: "Name", kind: "main", cell: ({ name }) => <Link to={suitePath(name)}>{name}</Link> },
          { name: "Tests", kind: "number", cell: ({ suite }) => count(suite.tests.length) },
          { name: "Baseline", cell: ({ baseline }) => baseline && <JobLink id={baseline} /> },
          { name: "Next run", minor: true, cell: (row) => <Time at={row.next_run_at} /> },
          { name: "Edited", minor: true, cell: (row) => <Time at={row.updated_at} /> },
        ]}
      />
    </Card>
  );
}
