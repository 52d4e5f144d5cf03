import { Inbox, LoaderCircle } from "lucide-react";
import { createContext, type ReactNode, use, useCallback, useLayoutEffect, useState } from "react";
import { ApiError, isGone, isStale } from "@/api/client";
import { withFieldLabels } from "@/text/format";
import { lookOf } from "./tones";

interface NoticeProps {
  /** Gives it the look of this label. */
  label: string;
  title: ReactNode;
  aside?: ReactNode;
  children?: ReactNode;
}

export function Notice({ label, title, aside, children }: NoticeProps) {
  const { tone, Icon } = lookOf(label);
  return (
    <div className="notice" data-tone={tone} role={label === "failed" ? "alert" : "status"}>
      <Icon />
      <div>
        <strong>{title}</strong>
        {children && <div>{children}</div>}
      </div>
      {aside}
    </div>
  );
}

export function Failure({ error, aside }: { error: unknown; aside?: ReactNode }) {
  if (!error) return null;
  return <Notice label="failed" title={error instanceof Error ? error.message : String(error)} aside={aside} />;
}

/** Why a write failed. After a stale one, the user can keep what they typed and go on from the latest. */
export function WriteFailure({ error, onRenewed }: { error: unknown; onRenewed?: () => void }) {
  const renew = use(Renew);
  const latest = isStale(error) && (
    <button type="button" onClick={() => renew().then(onRenewed)}>
      Load the latest
    </button>
  );
  const isRefusal = error instanceof ApiError && error.status === 422;
  return <Failure error={isRefusal ? withFieldLabels(error.message) : error} aside={latest} />;
}

export function Empty({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <Inbox />
      <strong>{title}</strong>
      {children && <div>{children}</div>}
    </div>
  );
}

export function Loading() {
  return (
    <div className="empty loading" role="status" aria-busy="true">
      <LoaderCircle />
      Loading
    </div>
  );
}

export interface Query<T> {
  data: T | undefined;
  error: unknown;
  refetch: () => Promise<{ data?: T }>;
}

/** Reads the data of the nearest `Loaded` again, and shows it even if it is held. */
const Renew = createContext(async () => {});
const Holds = createContext((_change: 1 | -1) => {});

/** While the caller is mounted, each `Loaded` around it keeps the data that it has, so no refresh can remove it. */
export function useHold() {
  const changeHolds = use(Holds);
  useLayoutEffect(() => {
    changeHolds(1);
    return () => changeHolds(-1);
  }, [changeHolds]);
}

/** A query's data once it has come. If reading it again fails, the data stays under the error, unless it is gone. */
export function Loaded<T>({ query, children }: { query: Query<T>; children: (data: T) => ReactNode }) {
  const [holds, setHolds] = useState(0);
  const [kept, keep] = useState(query.data);
  const data = holds ? kept : query.data;
  if (data !== kept) keep(data);

  const changeOuterHolds = use(Holds);
  const changeHolds = useCallback(
    (change: 1 | -1) => {
      setHolds((before) => before + change);
      changeOuterHolds(change);
    },
    [changeOuterHolds],
  );
  async function renew() {
    keep((await query.refetch()).data);
  }

  if (isGone(query.error)) return <Notice label="gone" title={query.error.message} />;
  const retry = (
    <button type="button" onClick={() => query.refetch()}>
      Try again
    </button>
  );
  return (
    <Holds value={changeHolds}>
      <Failure error={query.error} aside={retry} />
      <Renew value={renew}>{data === undefined ? !query.error && <Loading /> : children(data)}</Renew>
    </Holds>
  );
}
