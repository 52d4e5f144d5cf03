import type { RouteObject } from "react-router";
import { Crashed, NotFound } from "./shell/Lost";
import { Shell } from "./shell/Shell";
import { ComparePage } from "./views/compare/ComparePage";
import { Questions, Samples } from "./views/consistency/Checks";
import { ConsistencyPage } from "./views/consistency/ConsistencyPage";
import { SuitePage } from "./views/consistency/SuitePage";
import { Suites } from "./views/consistency/Suites";
import { EvaluationsPage } from "./views/evaluations/EvaluationsPage";
import { FailuresPage } from "./views/failures/FailuresPage";
import { JobPage } from "./views/jobs/JobPage";
import { JobsPage } from "./views/jobs/JobsPage";
import { LedgerPage } from "./views/ledger/LedgerPage";
import { MemoryPage } from "./views/memory/MemoryPage";
import { OverviewPage } from "./views/overview/OverviewPage";
import { PlaygroundPage } from "./views/playground/PlaygroundPage";
import { Calibration } from "./views/review/Calibration";
import { History } from "./views/review/History";
import { Queue } from "./views/review/Queue";
import { ReviewPage } from "./views/review/ReviewPage";
import { Keys } from "./views/settings/Keys";
import { Policy } from "./views/settings/Policy";
import { Retention } from "./views/settings/Retention";
import { SettingsPage } from "./views/settings/SettingsPage";
import { Webhooks } from "./views/settings/Webhooks";
import { CollectionPage } from "./views/sources/CollectionPage";
import { SourcePage } from "./views/sources/SourcePage";
import { SourcesPage } from "./views/sources/SourcesPage";

const views: RouteObject[] = [
  { index: true, Component: OverviewPage },
  { path: "jobs", Component: JobsPage },
  { path: "jobs/:id", Component: JobPage },
  { path: "playground", Component: PlaygroundPage },
  { path: "compare", Component: ComparePage },
  {
    path: "review",
    Component: ReviewPage,
    children: [
      { index: true, Component: Queue },
      { path: "history", Component: History },
      { path: "calibration", Component: Calibration },
    ],
  },
  { path: "evaluations", Component: EvaluationsPage },
  {
    path: "consistency",
    Component: ConsistencyPage,
    children: [
      { index: true, Component: Suites },
      { path: "questions", Component: Questions },
      { path: "samples", Component: Samples },
    ],
  },
  { path: "consistency/suites/:name", Component: SuitePage },
  { path: "sources", Component: SourcesPage },
  { path: "sources/:id", Component: SourcePage },
  { path: "sources/collections/:name", Component: CollectionPage },
  { path: "failed-claims", Component: FailuresPage },
  { path: "memory", Component: MemoryPage },
  { path: "ledger", Component: LedgerPage },
  {
    path: "settings",
    Component: SettingsPage,
    children: [
      { index: true, Component: Policy },
      { path: "keys", Component: Keys },
      { path: "webhooks", Component: Webhooks },
      { path: "retention", Component: Retention },
    ],
  },
  { path: "*", Component: NotFound },
];

export const routes: RouteObject[] = [{ Component: Shell, children: [{ ErrorBoundary: Crashed, children: views }] }];
