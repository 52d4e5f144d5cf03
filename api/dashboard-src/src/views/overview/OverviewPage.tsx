import { keepPreviousData } from "@tanstack/react-query";
import { X } from "lucide-react";
import { Link } from "react-router";
import { api, LIVE_MILLISECONDS, type Schemas } from "@/api/client";
import { count, duration, share } from "@/text/format";
import { Badge } from "@/ui/Badge";
import { Stat } from "@/ui/figures";
import { useAddress } from "@/ui/filters";
import { Segments } from "@/ui/forms";
import { Page } from "@/ui/Page";
import { Loaded } from "@/ui/states";
import { DECISIONS, decided } from "@/verdicts/decisions";
import { NoTraffic } from "./FirstAnswer";
import { LabelTable } from "./LabelTable";
import { TrafficCharts } from "./TrafficCharts";
import { Workload } from "./Workload";

const WINDOWS = { hour: "1h", day: "24h", week: "7d", month: "30d", quarter: "90d" };

export function OverviewPage() {
  const address = useAddress();
  const window = address.get<Schemas["Window"]>("window") ?? "day";
  const labels = { model: address.get("model"), prompt: address.get("prompt") };
  const overview = api.useQuery(
    "get",
    "/v1/overview",
    { params: { query: { window, ...labels } } },
    { refetchInterval: LIVE_MILLISECONDS, placeholderData: keepPreviousData },
  );
  const actions = (
    <>
      {Object.entries(labels).map(
        ([name, label]) =>
          label && (
            <button key={name} type="button" onClick={() => address.set(name, undefined)}>
              <span className="soft">{name}</span>
              <span className="tag">{label}</span>
              <X role="img" aria-label="Remove the filter" />
            </button>
          ),
      )}
      <Segments label="Period" options={WINDOWS} value={window} onChange={(next) => address.set("window", next)} />
    </>
  );
  return (
    <Page title="Overview" actions={actions}>
      <Loaded query={overview}>
        {(data) => (
          <>
            <Totals totals={data.totals} filters={{ ...labels, kind: "verification", ended: data.periods[0]?.start }} />
            {data.totals.jobs === 0 ? (
              <NoTraffic />
            ) : (
              <>
                <TrafficCharts overview={data} />
                <div className="columns">
                  <LabelTable name="model" rows={data.models} />
                  <LabelTable name="prompt" rows={data.prompts} />
                </div>
              </>
            )}
            <Workload overview={data} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

/** `filters` give the list of the jobs that were counted. */
function Totals({ totals, filters }: { totals: Schemas["Totals"]; filters: Record<string, string | undefined> }) {
  const given = Object.entries(filters).flatMap(([name, value]) => (value ? [[name, value]] : []));
  return (
    <div className="stats">
      <Stat name="Answers" value={count(totals.jobs)} note={`${count(totals.failed)} failed`} />
      {DECISIONS.map((decision) => (
        <Stat
          key={decision}
          name={<Badge label={decision} />}
          value={
            <Link className="plain" to={`/jobs?${new URLSearchParams([["decision", decision], ...given])}`}>
              {count(totals[decision])}
            </Link>
          }
          note={decided(totals) > 0 && `${share(totals[decision], decided(totals))} of decisions`}
        />
      ))}
      <Stat
        name="Median latency"
        value={duration(totals.latency?.p50)}
        note={totals.latency && `p95 ${duration(totals.latency.p95)}`}
      />
    </div>
  );
}
