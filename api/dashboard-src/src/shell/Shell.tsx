import {
  BookOpen,
  Brain,
  ClipboardCheck,
  Columns2,
  FlaskConical,
  Gauge,
  LayoutDashboard,
  List,
  ListX,
  LogOut,
  type LucideIcon,
  Menu,
  ScrollText,
  Settings,
  Shapes,
} from "lucide-react";
import { useRef, useState } from "react";
import { Link, Outlet, ScrollRestoration, useLocation, useMatch } from "react-router";
import { api, ofJob, quiet, readOnce } from "@/api/client";
import { OwnKey } from "@/api/rights";
import { session } from "@/api/session";
import { ActionButton } from "@/ui/buttons";
import { Loaded } from "@/ui/states";
import { KINDS } from "@/views/jobs/kinds";
import { Brand } from "./Brand";
import { ThemeSwitch } from "./Theme";

const GROUPS: Record<string, [string, string, LucideIcon][]> = {
  Answers: [
    ["/", "Overview", LayoutDashboard],
    ["/jobs", "Jobs", List],
    ["/failed-claims", "Failed claims", ListX],
    ["/playground", "Playground", FlaskConical],
    ["/review", "Review", ClipboardCheck],
  ],
  Measure: [
    ["/evaluations", "Evaluations", Gauge],
    ["/consistency", "Consistency", Shapes],
    ["/compare", "Compare", Columns2],
  ],
  Project: [
    ["/sources", "Sources", BookOpen],
    ["/memory", "Memory", Brain],
    ["/ledger", "Ledger", ScrollText],
    ["/settings", "Settings", Settings],
  ],
};

/** The address of the view that is open. A job belongs to the view that lists its kind. */
function useOpenView() {
  const [, first] = useLocation().pathname.split("/");
  // The job's own page reads it.
  const job = api.useQuery("get", "/v1/jobs/{job_id}", ofJob(useMatch("/jobs/:id")?.params.id ?? ""), {
    enabled: false,
  });
  return KINDS[job.data?.kind ?? ""]?.list?.to ?? `/${first}`;
}

export function Shell() {
  const openView = useOpenView();
  const [menuOpen, setMenuOpen] = useState(false);
  const main = useRef<HTMLElement>(null);
  const project = api.useQuery("get", "/v1/project");
  const key = api.useQuery("get", "/v1/key", {}, readOnce);
  const signOut = api.useMutation("delete", "/session", { ...quiet, onSuccess: () => session.set(null) });

  function enterView() {
    setMenuOpen(false);
    main.current?.focus({ preventScroll: true });
  }

  return (
    <div className="shell">
      <header className="sidebar" data-open={menuOpen}>
        <button type="button" className="skip" onClick={enterView}>
          Skip to the content
        </button>
        <div className="sidebar-top">
          <Brand />
          <button
            type="button"
            className="ghost menu"
            aria-label="Menu"
            aria-expanded={menuOpen}
            onClick={() => setMenuOpen(!menuOpen)}
          >
            <Menu />
          </button>
        </div>
        <nav aria-label="Views">
          {Object.entries(GROUPS).map(([group, links]) => (
            <div key={group}>
              <small>{group}</small>
              {links.map(([to, name, Icon]) => (
                <Link key={to} to={to} aria-current={to === openView ? "page" : undefined} onClick={enterView}>
                  <Icon />
                  {name}
                </Link>
              ))}
            </div>
          ))}
        </nav>
        <div className="sidebar-bottom">
          {key.data?.scope === "read" && <small>This key may look, and change nothing.</small>}
          {key.data?.scope === "review" && <small>This key may look and review.</small>}
          <ThemeSwitch />
          <div className="spread">
            <span className="clip" title="The project">
              {project.data?.name}
            </span>
            <ActionButton className="ghost" action={signOut} onClick={() => signOut.mutate({})}>
              <LogOut />
              Sign out
            </ActionButton>
          </div>
        </div>
      </header>
      <main ref={main} tabIndex={-1}>
        <Loaded query={key}>
          {(key) => (
            <OwnKey value={key}>
              <Outlet />
            </OwnKey>
          )}
        </Loaded>
      </main>
      <ScrollRestoration />
    </div>
  );
}
