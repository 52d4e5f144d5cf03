import { useEffect, useRef } from "react";
import { TextArea } from "@/ui/forms";

const HINT = "OpenAI's or Anthropic's messages, as JSON. With no answer below, the last message is the answer.";

type Messages = Record<string, unknown>[];

/** A pasted list of messages, or a request's body that holds one. Undefined if it is neither. */
export function readConversation(pasted: string): { messages: Messages; system?: string } | undefined {
  if (!pasted.trim()) return { messages: [] };
  try {
    const value = JSON.parse(pasted);
    const messages = Array.isArray(value) ? value : (value.messages ?? value.input);
    // Anthropic and the Responses API take the system prompt beside the messages.
    const prompt = value.system ?? value.instructions;
    const system = Array.isArray(prompt) ? prompt.map((block) => block.text).join("\n") : prompt;
    return Array.isArray(messages) ? { messages, system } : undefined;
  } catch {
    return undefined;
  }
}

/** The field for a pasted conversation. Its form is not sent while it holds anything else. */
export function ConversationEditor({ pasted, onChange }: { pasted: string; onChange: (pasted: string) => void }) {
  const area = useRef<HTMLTextAreaElement>(null);
  const problem = readConversation(pasted) ? "" : "This is not a list of messages in JSON.";
  useEffect(() => area.current?.setCustomValidity(problem), [problem]);
  return (
    <TextArea
      ref={area}
      dir="ltr"
      label="Conversation"
      hint={problem || HINT}
      rows={pasted ? 10 : 2}
      placeholder='Optional: [{"role": "user", "content": "…"}]'
      spellCheck={false}
      value={pasted}
      onChange={({ target }) => onChange(target.value)}
    />
  );
}
