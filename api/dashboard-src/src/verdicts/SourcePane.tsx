import { useEffect, useEffectEvent, useRef } from "react";
import { Link, useLocation } from "react-router";
import type { Schemas } from "@/api/client";
import { plural } from "@/text/format";
import { Card } from "@/ui/Card";
import { Empty } from "@/ui/states";
import { Turn } from "./Turn";
import type { ExplainedClaim } from "./useVerdicts";
import { WithEvidence } from "./WithEvidence";

export const sourcePath = (id: string) => `/sources/${encodeURIComponent(id)}`;

/** A job's sources as they were then, and its conversation, scrolled to the evidence for one claim. */
export function SourcePane({ sources, turns, question, claim }: Schemas["CaseView"] & { claim?: ExplainedClaim }) {
  const pane = useRef<HTMLOListElement>(null);
  const evidence = claim?.evidence ?? [];
  const { key: visit } = useLocation();
  const firstVisit = useRef(visit);

  const reveal = useEffectEvent((visit: string) => {
    const mark = pane.current?.querySelector<HTMLElement>("[data-first=true]") ?? pane.current?.querySelector("mark");
    if (!mark || !pane.current) return;
    pane.current.scrollTop = mark.offsetTop - pane.current.clientHeight / 3;
    // The page itself moves only for a click on a claim, so that it opens at its top.
    if (visit !== firstVisit.current) mark.scrollIntoView({ block: "nearest" });
  });
  useEffect(() => reveal(visit), [visit]);

  // A lone question stands above the answer already, so it is repeated only to show evidence in it.
  const isChat = turns.length > (question ? 1 : 0);
  const shown = turns.filter((turn) => isChat || evidence.some(({ source_id }) => source_id === turn.source_id));
  const isEmpty = sources.length + shown.length === 0;
  const chatTitle = sources.length ? "Sources and conversation" : "Conversation";
  const page = evidence[0]?.page ? `, on page ${evidence[0].page} of ${evidence[0].source_id}` : "";
  const note =
    claim && `${evidence.length ? plural(evidence.length, "passage") : "No evidence"} for claim ${claim.number}${page}`;
  return (
    <div className="source-pane">
      <Card title={isChat ? chatTitle : "Sources"} aside={<span role="status">{note}</span>} flush>
        {isEmpty && <Empty title="The answer came with no sources" />}
        <ol ref={pane} className="items source-list" tabIndex={0} hidden={isEmpty}>
          {sources.map(({ id, title, text, version, stored_as }, index) => (
            <li key={index} className="stack tight">
              <div className="spread">
                <h3>
                  <bdi>{id}</bdi>
                  {title && (
                    <>
                      : <bdi>{title}</bdi>
                    </>
                  )}
                </h3>
                {version && text !== null && (
                  <Link to={`${sourcePath(stored_as ?? id)}?version=${version}`}>Pinned to version {version}</Link>
                )}
              </div>
              {text === null && <p className="soft">This source has been erased.</p>}
              <WithEvidence id={id} text={text ?? ""} claim={claim} />
            </li>
          ))}
          {shown.map((turn, index) => (
            <Turn key={index} turn={turn} claim={claim} />
          ))}
        </ol>
      </Card>
    </div>
  );
}
