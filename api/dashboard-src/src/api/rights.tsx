import { createContext, type ReactNode, use } from "react";
import type { Schemas } from "./client";

type Right = "review" | "admin";

/** The key that this browser acts as. The API enforces its scope: views only leave out what would be refused. */
export const OwnKey = createContext<Schemas["KeyView"] | undefined>(undefined);

export function useMay(right: Right) {
  const scope = use(OwnKey)?.scope;
  return scope === "admin" || scope === right;
}

/** Shows its children only to someone with this right. */
export function Only({ right, otherwise, children }: { right: Right; otherwise?: ReactNode; children: ReactNode }) {
  return useMay(right) ? children : otherwise;
}
