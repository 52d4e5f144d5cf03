import { type InfiniteData, MutationCache, QueryClient } from "@tanstack/react-query";
import createFetchClient, { type ClientPathsWithMethod, type MethodResponse } from "openapi-fetch";
import createHooks from "openapi-react-query";
import { useEffect, useRef } from "react";
import type { components, paths } from "./schema";
import { session } from "./session";

export type Schemas = components["schemas"];

/** A reply that is not a success, with the API's own message. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** What was asked for is not there, or no longer: nothing that was read of it earlier may be shown. */
export const isGone = (error: unknown): error is ApiError => error instanceof ApiError && error.status === 404;

/** A write was refused, since someone else changed what it would have replaced. */
export const isStale = (error: unknown) => error instanceof ApiError && error.status === 412;

/** The headers of a write that may replace only this version or revision, or nothing if none is given. */
export const basedOn = (revision?: string | number) => ({
  headers: revision === undefined ? { "If-None-Match": "*" } : { "If-Match": `"${revision}"` },
});

/** Calls the API as the session, unless the call has its own Authorization header. Any failure is thrown. */
export const http = createFetchClient<paths>({ cache: "no-store" });

/** What a GET of this path gives. */
export type Reply<Path extends ClientPathsWithMethod<typeof http, "get">> = MethodResponse<typeof http, "get", Path>;

const authorization = () => `Bearer ${session.get()}`;

http.use({
  onRequest({ request }) {
    if (!request.headers.has("Authorization")) request.headers.set("Authorization", authorization());
  },
  async onResponse({ request, response }) {
    if (response.ok) return;
    if (response.status === 401 && request.headers.get("Authorization") === authorization()) session.set(null);
    // A proxy in front of the API answers in its own shape.
    const reply: Partial<Schemas["ErrorReply"]> | null = await response.json().catch(() => null);
    throw new ApiError(response.status, reply?.error?.message ?? `The server answered ${response.status}.`);
  },
  onError({ request }) {
    if (!request.signal.aborted) return new Error("The server cannot be reached.");
  },
});

export const api = createHooks(http);

export const queryClient = new QueryClient({
  defaultOptions: {
    // The API may well be on this machine, so calls go out even when the browser believes that it is offline.
    queries: {
      networkMode: "always",
      // Nothing outlasts its view, since anyone may erase it meanwhile.
      gcTime: 0,
      retry: (failures, error) => failures < 2 && !(error instanceof ApiError && error.status < 500),
    },
    mutations: { networkMode: "always" },
  },
  mutationCache: new MutationCache({
    // A mutation is pending until the view shows what it did, so nobody can act on what it replaced.
    onSuccess(_data, _variables, _result, mutation): unknown {
      queryClient.removeQueries({ type: "inactive" });
      return mutation.meta?.quiet || refresh();
    },
  }),
});

/** Reads all that is in view again, after a change on the server. */
async function refresh() {
  // Invalidating would wait for a first read that is under way, whose reply may be from before the change.
  await queryClient.cancelQueries({ type: "active", predicate: ({ state }) => state.data === undefined });
  await queryClient.invalidateQueries();
}

session.subscribe(() => queryClient.clear());

/** A page of one of the API's lists. `forgotten` is how many items it had when its view was left. */
export interface ListPage<Item> {
  items: Item[];
  forgotten?: number;
}

// Anyone may erase an item meanwhile, so a list that is out of view keeps only its length. Back reads as far again.
queryClient.getQueryCache().subscribe(({ type, query }) => {
  const list: InfiniteData<ListPage<unknown>> | undefined = query.state.data;
  if (type !== "observerRemoved" || query.getObserversCount() > 0 || !list?.pages) return;
  const pages = list.pages.map((page) => ({ ...page, items: [], forgotten: page.forgotten ?? page.items.length }));
  queryClient.setQueryData(query.queryKey, { ...list, pages });
});

/** Options for a mutation after which the view must not read again, as when what it shows is gone. */
export const quiet = { meta: { quiet: true } };

/** Options for a query whose reply stands until its view is left, since someone is working on it. */
export const readOnce = { staleTime: "static" } as const;

export const LIVE_MILLISECONDS = 3000;

const LIST_KEPT_MILLISECONDS = 60_000;
const ENDED_JOB_MILLISECONDS = 10_000;

/** Options for an infinite query of one of the API's lists. Back returns to the same place in it, and reads it again. */
export const paged = {
  gcTime: LIST_KEPT_MILLISECONDS,
  initialPageParam: null,
  getNextPageParam: (page: { next_cursor: string | null }) => page.next_cursor,
};

/** The same for a list that follows changes. It stands still once the reader has gone past its first page. */
export const pagedLive = {
  ...paged,
  refetchInterval: (query: { state: { data?: { pages: unknown[] } } }) =>
    (query.state.data?.pages.length ?? 0) > 1 ? false : LIVE_MILLISECONDS,
};

type PageOf<Item> = { data?: { items: Item[]; next_cursor: string | null } };

/** The items of every page of one of the API's lists. */
export async function readAll<Item>(get: (init: { params: { query: { cursor?: string } } }) => Promise<PageOf<Item>>) {
  const items: Item[] = [];
  let cursor: string | undefined;
  do {
    const { data } = await get({ params: { query: { cursor } } });
    items.push(...(data?.items ?? []));
    cursor = data?.next_cursor ?? undefined;
  } while (cursor);
  return items;
}

export const ofJob = (job_id: string) => ({ params: { path: { job_id } } });

/** The job, watched for its end and its erasure. After either, the rest of the view is read again, in place. */
export function useJob(id: string) {
  const job = api.useQuery("get", "/v1/jobs/{job_id}", ofJob(id), {
    refetchInterval: ({ state }) =>
      !!state.data && !isGone(state.error) && (state.data.finished_at ? ENDED_JOB_MILLISECONDS : 500),
  });
  const ended = job.data && !!job.data.finished_at;
  const before = useRef(ended);
  useEffect(() => {
    if (ended && before.current === false) void refresh();
    before.current = ended;
  }, [ended]);
  const wasErased = isGone(job.error) && !!job.data;
  useEffect(() => {
    if (wasErased) void refresh();
  }, [wasErased]);
  return isGone(job.error) ? { ...job, data: undefined } : job;
}

/** The names of the connections that the project was granted. */
export function useConnections() {
  return api.useQuery("get", "/v1/connections", {}, { select: ({ items }) => items.map(({ name }) => name) });
}
