import { Card } from "@/ui/Card";
import { useAddress } from "@/ui/filters";
import { Loaded } from "@/ui/states";
import { Answer } from "./Answer";
import { ClaimList } from "./ClaimList";
import { DecisionNotice } from "./DecisionNotice";
import { SourcePane } from "./SourcePane";
import { LastAsked } from "./Turn";
import { useVerdicts } from "./useVerdicts";

/** An answer beside its sources. Until a claim is chosen, the first that led to the decision is shown. */
export function JobVerdicts({ jobId }: { jobId: string }) {
  const chosen = Number(useAddress().get("claim"));
  return (
    <Loaded query={useVerdicts(jobId)}>
      {({ case: texts, result, claims }) => {
        const selected =
          claims[chosen - 1] ??
          claims.find(({ decision, label }) => decision === result.decision && label !== "skipped");
        return (
          <>
            <DecisionNotice result={result} claims={claims} />
            <div className="columns">
              <div className="stack">
                <Card title="Answer" aside="Choose a claim to see its evidence">
                  <LastAsked {...texts} />
                  <Answer text={texts.answer} claims={claims} selected={selected?.number} />
                </Card>
                {claims.length > 0 && (
                  <Card title="Claims" flush>
                    <ClaimList jobId={jobId} claims={claims} selected={selected?.number} />
                  </Card>
                )}
              </div>
              <SourcePane {...texts} claim={selected} />
            </div>
          </>
        );
      }}
    </Loaded>
  );
}
