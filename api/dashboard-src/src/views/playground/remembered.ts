import { session } from "@/api/session";
import type { Draft } from "./drafts";

/** The form as it was checked, and as it was last edited. */
interface Drafts {
  checked: Draft;
  edited: Draft;
}

type JobId = string | undefined;

/** The tab's storage has only the latest edit that is not yet checked. The service has the rest, and can erase it. */
const UNCHECKED = "upheld.playground.v1";

const byJob = new Map<JobId, Drafts>();

function unchecked(jobId: JobId): Drafts | undefined {
  const saved = JSON.parse(sessionStorage.getItem(UNCHECKED) ?? "null");
  return saved?.jobId === jobId ? saved?.drafts : undefined;
}

export const recall = (jobId: JobId) => byJob.get(jobId) ?? unchecked(jobId);

/** Keeps a form for Back and, if it has been edited, for a reload. */
export function remember(jobId: JobId, drafts: Drafts) {
  byJob.set(jobId, drafts);
  if (drafts.edited === drafts.checked) return;
  try {
    sessionStorage.setItem(UNCHECKED, JSON.stringify({ jobId, drafts }));
  } catch {
    // It is past the browser's quota, and an older edit must not come back in its place.
    sessionStorage.removeItem(UNCHECKED);
  }
}

export function forget(jobId: JobId) {
  byJob.delete(jobId);
  if (unchecked(jobId)) sessionStorage.removeItem(UNCHECKED);
}

session.subscribe(() => {
  byJob.clear();
  sessionStorage.removeItem(UNCHECKED);
});
