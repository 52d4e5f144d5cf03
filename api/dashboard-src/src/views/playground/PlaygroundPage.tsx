import { useEffect, useRef, useState } from "react";
import { Link, useLocation, useNavigate } from "react-router";
import { api, isGone, ofJob, quiet, useJob } from "@/api/client";
import { Only } from "@/api/rights";
import { UploadButton } from "@/ui/buttons";
import { Card } from "@/ui/Card";
import { useAddress } from "@/ui/filters";
import { Form, Input, TextArea } from "@/ui/forms";
import { Page } from "@/ui/Page";
import { Loaded, Notice } from "@/ui/states";
import { JobVerdicts } from "@/verdicts/JobVerdicts";
import { jobPath, Unfinished } from "../jobs/parts";
import { ConversationEditor, readConversation } from "./ConversationEditor";
import { BLANK, bodyOf, type Draft, draftOf } from "./drafts";
import { forget, recall, remember } from "./remembered";
import { SourcesEditor } from "./SourcesEditor";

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
  const jobId = useAddress().get("job");
  return (
    <Page title="Playground" about="Each check is a real job, under the project's policy.">
      <Only right="admin" otherwise={<Notice label="gone" title="Only an admin can use the playground" />}>
        {jobId ? <FromJob key={jobId} jobId={jobId} /> : <Editor original={BLANK} />}
      </Only>
    </Page>
  );
}

/** The case is read even if its text is remembered, since the job may have been erased. */
function FromJob({ jobId }: { jobId: string }) {
  const texts = api.useQuery("get", "/v1/jobs/{job_id}/case", ofJob(jobId));
  const wasErased = isGone(texts.error);
  useEffect(() => {
    if (wasErased) forget(jobId);
  }, [wasErased, jobId]);
  return <Loaded query={texts}>{(texts) => <Editor jobId={jobId} original={draftOf(texts)} />}</Loaded>;
}

function Editor({ jobId, original }: { jobId?: string; original: Draft }) {
  const [{ checked, edited: draft }, setDrafts] = useState(recall(jobId) ?? { checked: original, edited: original });
  const navigate = useNavigate();
  const verify = api.useMutation("post", "/v1/verifications", quiet);

  function edit(change: Partial<Draft>) {
    const drafts = { checked, edited: { ...draft, ...change } };
    remember(jobId, drafts);
    setDrafts(drafts);
  }

  function showVerdicts({ id }: { id: string }) {
    // The edits now belong to the new job, and go with it.
    forget(jobId);
    remember(id, { checked: draft, edited: draft });
    navigate(`?job=${id}`, { replace: !jobId, state: { justChecked: true } });
  }

  const examples = (
    <>
      <button type="button" className="pushed" onClick={() => edit(EXAMPLE)}>
        Fill in an example
      </button>
      <button type="button" onClick={() => edit(AGENT_EXAMPLE)}>
        Fill in an agent's conversation
      </button>
    </>
  );
  const isEdited = JSON.stringify(bodyOf(draft)) !== JSON.stringify(bodyOf(checked));
  return (
    <>
      <Form
        action={verify}
        submit="Verify"
        beside={examples}
        onSubmit={() => verify.mutate({ body: bodyOf(draft) }, { onSuccess: showVerdicts })}
      >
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
              required={!readConversation(draft.conversation)?.messages.length}
              value={draft.answer}
              onChange={({ target }) => edit({ answer: target.value })}
            />
          </Card>
          <SourcesEditor draft={draft} onEdit={edit} />
        </div>
      </Form>
      {jobId && <Checked jobId={jobId} isEdited={isEdited} />}
    </>
  );
}

function Checked({ jobId, isEdited }: { jobId: string; isEdited: boolean }) {
  const job = useJob(jobId);
  const heading = useRef<HTMLDivElement>(null);
  const isFresh = useLocation().state?.justChecked;
  useEffect(() => {
    if (isFresh) heading.current?.scrollIntoView();
  }, [isFresh]);
  return (
    <div ref={heading} className="stack checked">
      <div className="spread">
        <h2>Verdicts</h2>
        <Link to={jobPath(jobId)}>Open the job</Link>
      </div>
      {isEdited ? (
        <Notice label="unchecked" title="This text has not been checked">
          It was edited after its last check. Verify it again.
        </Notice>
      ) : (
        <Loaded query={job}>
          {(job) => (job.decision ? <JobVerdicts jobId={jobId} /> : <Unfinished job={job} />)}
        </Loaded>
      )}
    </div>
  );
}
