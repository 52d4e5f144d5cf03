import type { ComponentProps } from "react";
import { Link } from "react-router";
import { cut, type Span } from "@/text/cut";
import { dirOf } from "@/text/scripts";
import { useAddress } from "@/ui/filters";
import { lookOf } from "@/ui/tones";

export interface Marked extends Span {
  label: string;
  faults?: Span[];
  /** If given, the claim is a link that selects it. */
  number?: number;
}

/** An answer exactly as it was written, with each claim marked by its label. */
export function Answer({ text, claims, selected }: { text: string; claims: readonly Marked[]; selected?: number }) {
  return (
    <p className="answer text" dir={dirOf(text)}>
      {cut(text, claims).map(({ text, start, span }) => {
        if (!span) return text;
        const { tone, Icon } = lookOf(span.label);
        const look = { className: "claim", "data-tone": tone };
        const content = (
          <>
            {cut(text, span.faults ?? [], start).map((run) =>
              run.span ? <mark key={run.start}>{run.text}</mark> : run.text,
            )}
            {tone !== "plain" && (
              <span className="claim-icon">
                <Icon role="img" aria-label={span.label} />
              </span>
            )}
          </>
        );
        return span.number ? (
          <ClaimLink key={start} number={span.number} aria-current={span.number === selected} {...look}>
            {content}
          </ClaimLink>
        ) : (
          <span key={start} {...look}>
            {content}
          </span>
        );
      })}
    </p>
  );
}

export function ClaimLink({ number, ...link }: { number: number } & ComponentProps<"a">) {
  const to = useAddress().link("claim", String(number));
  return <Link to={to} replace preventScrollReset draggable={false} {...link} />;
}
