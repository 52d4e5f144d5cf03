import type { Schemas } from "@/api/client";
import { readConversation } from "./ConversationEditor";

/** A source that is sent with the answer. Without an id, it goes by its position. */
export interface SentSource {
  id?: string;
  title?: string | null;
  text: string;
}

/** What the playground's form holds. */
export interface Draft {
  conversation: string;
  question: string;
  answer: string;
  sources: SentSource[];
  /** Ids of stored sources. */
  stored: string[];
  collection?: string;
}

export const BLANK: Draft = {
  conversation: "",
  question: "",
  answer: "",
  sources: [{ text: "" }],
  stored: [],
  collection: undefined,
};

/** A job's case, to edit. */
export function draftOf({ messages, history, question, answer, sources, collection }: Schemas["CaseView"]): Draft {
  const said = messages?.length ? messages : history;
  const sent = sources
    .filter(({ version }) => !version)
    .map(({ id, title, text }) => ({ id, title, text: text ?? "" }));
  return {
    conversation: said.length ? JSON.stringify(said, null, 2) : "",
    question: question ?? "",
    answer,
    sources: sent.length ? sent : BLANK.sources,
    stored: sources.filter(({ version, stored_as }) => version && !stored_as).map(({ id }) => id),
    collection: collection?.name,
  };
}

/** The body that has a draft verified. */
export function bodyOf({ conversation, question, answer, sources, stored, collection }: Draft) {
  const sent = sources.flatMap((source, index) => (source.text ? { ...source, id: source.id ?? `${index + 1}` } : []));
  const { messages, system } = readConversation(conversation) ?? {};
  if (system) sent.push({ id: "system", text: system });
  return {
    messages,
    question: question || null,
    answer: answer || undefined,
    sources: sent,
    source_ids: stored,
    collection,
  };
}
