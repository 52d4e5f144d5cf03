import { count, share } from "@/text/format";
import { dirOf } from "@/text/scripts";
import { Tag } from "@/ui/Badge";
import { seriesColour } from "@/ui/Chart";

export interface Cluster {
  size: number;
  /** Its different wordings, the commonest first. */
  texts: string[];
  refusal?: boolean;
}

/** Answers grouped by meaning, the largest group first. A text has one colour throughout the groups in `among`. */
export function Clusters({ clusters, among }: { clusters: Cluster[]; among: Cluster[] }) {
  const order = [...new Set(among.map(({ texts }) => texts[0]))];
  const colour = (index: number) => seriesColour(order.indexOf(clusters[index]?.texts[0]));
  const total = clusters.reduce((sum, { size }) => sum + size, 0);
  return (
    <div className="stack tight">
      <div className="shares">
        {clusters.map(({ size }, index) => (
          <i key={index} style={{ flex: size, background: colour(index) }} />
        ))}
      </div>
      {clusters.map(({ size, texts: [commonest, ...others], refusal }, index) => (
        <div key={index} className="cluster" style={{ borderColor: colour(index) }}>
          <div>
            <p className="text" dir={dirOf(commonest)}>
              {commonest}
            </p>
            {refusal && <Tag>Declines to answer</Tag>}
            {others.length > 0 && (
              <details>
                <summary>Other wordings: {others.length}</summary>
                {others.map((text) => (
                  <blockquote key={text} className="text" dir={dirOf(text)}>
                    {text}
                  </blockquote>
                ))}
              </details>
            )}
          </div>
          <span className="number">
            {count(size)} <span className="soft">· {share(size, total)}</span>
          </span>
        </div>
      ))}
    </div>
  );
}
