import { api, ofJob, type Schemas } from "@/api/client";
import type { Query } from "@/ui/states";

export type ExplainedClaim = Schemas["Claim"] & Schemas["Effect"] & { number: number };

export interface Verdicts {
  case: Schemas["CaseView"];
  result: Schemas["Result"];
  claims: ExplainedClaim[];
}

/** All that it takes to show the verdicts of a job that has a decision. Claims are numbered from 1. */
export function useVerdicts(jobId: string): Query<Verdicts> {
  const texts = api.useQuery("get", "/v1/jobs/{job_id}/case", ofJob(jobId));
  const explanation = api.useQuery("get", "/v1/jobs/{job_id}/explanation", ofJob(jobId), {
    select: ({ result, effects }) => ({
      result,
      claims: result.claims.map(
        (claim, index) => ({ ...claim, ...effects[index], number: index + 1 }) as ExplainedClaim,
      ),
    }),
  });
  const joined = (one: typeof texts, other: typeof explanation) => ({
    data: one.data && other.data && { case: one.data, ...other.data },
  });
  return {
    ...joined(texts, explanation),
    error: texts.error ?? explanation.error,
    refetch: async () => joined(...(await Promise.all([texts.refetch(), explanation.refetch()]))),
  };
}
