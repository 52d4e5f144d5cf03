import { useEffect, useRef, useState } from "react";
import { Link, useNavigate } from "react-router";
import { api, useJob } from "@/api/client";
import { UploadButton } from "@/ui/buttons";
import { Card } from "@/ui/Card";
import { useAddress } from "@/ui/filters";
import { Form, Input, TextArea } from "@/ui/forms";
import { Page } from "@/ui/Page";
import { Loaded } from "@/ui/states";
import { JobVerdicts } from "@/verdicts/JobVerdicts";
import { jobPath, Unfinished } from "../jobs/parts";
import { ConversationEditor, readConversation } from "./ConversationEditor";
import { type Draft, SourcesEditor } from "./SourcesEditor";

const BLANK = { conversation: "", question: "", answer: "", sources: [{ text: "" }] as Draft[] };
const EXAMPLE = {
  ...BLANK,
  question: "How long will it take to repair my bike?",
  answer: "Repairs are finished in 2 to 3 working days. We send you a text message when your bike is ready.",
  sources: [
    { text: "Repairs are finished in 6 to 8 working days. We send you a text message when your bike is ready." },
  ],
};
const AGENT_MESSAGES = [
  { role: "user", content: "Please cancel order 1042." },
  {
    role: "assistant",
    tool_calls: [{ id: "1", type: "function", function: { name: "cancel_order", arguments: '{"order_id": 1042}' } }],
  },
  { role: "tool", tool_call_id: "1", content: '{"success": false, "error": "The order has already shipped."}' },
  { role: "assistant", content: "I've cancelled your order." },
];
const AGENT_EXAMPLE = { ...BLANK, conversation: JSON.stringify(AGENT_MESSAGES, null, 2) };

export function PlaygroundPage() {
  const [draft, setDraft] = useState(BLANK);
  const edit = (change: Partial<typeof BLANK>) => setDraft((before) => ({ ...before, ...change }));
  const navigate = useNavigate();
  const jobId = useAddress().get("job");
  const verify = api.useMutation("post", "/v1/verifications", {
    onSuccess: ({ id }) => navigate(`?job=${id}`, { preventScrollReset: true }),
  });

  function submit(source_ids: string[]) {
    const sources = draft.sources.flatMap(({ id, text }, index) => (text ? [{ id: id ?? `${index + 1}`, text }] : []));
    const { messages, system } = readConversation(draft.conversation) ?? {};
    if (system) sources.push({ id: "system", text: system });
    const answer = draft.answer || undefined;
    verify.mutate({ body: { messages, question: draft.question || null, answer, sources, source_ids } });
  }

  const example = (
    <>
      <button type="button" onClick={() => setDraft(EXAMPLE)}>
        Fill in an example
      </button>
      <button type="button" onClick={() => setDraft(AGENT_EXAMPLE)}>
        Fill in an agent's conversation
      </button>
    </>
  );
  return (
    <Page title="Playground" about="Each check is a real job, under the project's policy." actions={example}>
      <Form action={verify} submit="Verify" onSubmit={(values) => submit(values.all("stored"))}>
        <div className="columns">
          <Card
            title="The answer to check"
            aside={<UploadButton onRead={([file]) => edit({ answer: file?.text ?? "" })}>Read a file</UploadButton>}
          >
            <ConversationEditor pasted={draft.conversation} onChange={(conversation) => edit({ conversation })} />
            <Input
              label="Question"
              placeholder="Optional"
              value={draft.question}
              onChange={({ target }) => edit({ question: target.value })}
            />
            <TextArea
              label="Answer"
              rows={6}
              required={!draft.conversation.trim()}
              value={draft.answer}
              onChange={({ target }) => edit({ answer: target.value })}
            />
          </Card>
          <SourcesEditor sources={draft.sources} onChange={(sources) => edit({ sources })} />
        </div>
      </Form>
      {jobId && <Checked key={jobId} jobId={jobId} />}
    </Page>
  );
}

function Checked({ jobId }: { jobId: string }) {
  const job = useJob(jobId);
  const heading = useRef<HTMLDivElement>(null);
  useEffect(() => {
    heading.current?.scrollIntoView();
  }, []);
  return (
    <div ref={heading} className="stack checked">
      <div className="spread">
        <h2>Verdicts</h2>
        <Link to={jobPath(jobId)}>Open the job</Link>
      </div>
      <Loaded query={job}>{(job) => (job.decision ? <JobVerdicts jobId={jobId} /> : <Unfinished job={job} />)}</Loaded>
    </div>
  );
}
