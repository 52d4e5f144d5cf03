import type { ReactNode } from "react";
import { words } from "@/text/format";
import { lookOf } from "./tones";

/** A label, decision or status. `children` replaces its words. */
export function Badge({ label, children }: { label: string; children?: ReactNode }) {
  const { tone, Icon } = lookOf(label);
  return (
    <span className="badge" data-tone={tone}>
      <Icon />
      {children ?? words(label)}
    </span>
  );
}

export function Tag({ children }: { children: ReactNode }) {
  return children ? (
    <span className="tag" dir="auto" title={typeof children === "string" ? children : undefined}>
      {children}
    </span>
  ) : null;
}
