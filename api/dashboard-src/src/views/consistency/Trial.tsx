import type { Schemas } from "@/api/client";
import { percent, score, words } from "@/text/format";
import { Badge } from "@/ui/Badge";
import { Table } from "@/ui/Table";
import { Clusters } from "./Clusters";

export type Outcome = Schemas["SuiteReport"]["evaluation"]["outcomes"][number];

/** The API's verdict `DRIFT` is for wrong answers. On screen, only a change from the baseline is called drift. */
export const verdictName = (verdict: string) => (verdict === "DRIFT" ? "Wrong" : words(verdict.toLowerCase()));

function clustersOf({ answers }: Outcome) {
  return [...Map.groupBy(answers, (answer) => answer.cluster).values()].map((members) => ({
    size: members.reduce((sum, { count }) => sum + count, 0),
    texts: members.map(({ text }) => text),
  }));
}

/** One test on one model. `among` has that test on every model. */
export function Trial({ outcome, among, shift }: { outcome: Outcome; among: Outcome[]; shift?: Schemas["Shift"] }) {
  const { connection, final } = outcome;
  return (
    <div className="stack tight trial">
      <div className="row">
        <h3>{connection}</h3>
        <Badge label={final.verdict.toLowerCase()}>{verdictName(final.verdict)}</Badge>
        {shift && (
          <Badge label={shift.finding}>
            Against the baseline: {shift.finding === "drift" ? "drifted" : words(shift.finding).toLowerCase()}
          </Badge>
        )}
      </div>
      <p className="soft">{final.reason}</p>
      <Clusters clusters={clustersOf(outcome)} among={among.flatMap(clustersOf)} />
      {shift?.notes?.map((note) => (
        <small key={note}>{note}</small>
      ))}
      {shift?.finding === "drift" && (
        <>
          <small>
            {percent(shift.distance)} of the answers moved (p ≤ {score(Math.ceil((shift.p_value ?? 1) * 1000) / 1000)}).
          </small>
          <Table
            rows={shift.meanings ?? []}
            columns={[
              { name: "Meaning", kind: "main", cell: (meaning) => meaning.example },
              { name: "Then", kind: "number", cell: (meaning) => meaning.baseline },
              { name: "Now", kind: "number", cell: (meaning) => meaning.current },
            ]}
          />
        </>
      )}
    </div>
  );
}
