import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { Link, NavLink } from "react-router";

interface Props {
  title: string;
  about?: ReactNode;
  parent?: { to: string; title: string };
  actions?: ReactNode;
  tabs?: Record<string, string>;
  children: ReactNode;
}

/** The frame of a view. `tabs` maps each address to its name. */
export function Page({ title, about, parent, actions, tabs, children }: Props) {
  return (
    <>
      <title>{`${title} · Upheld`}</title>
      <header className="page-header">
        <div>
          <div className="page-title">
            {parent && <Link to={parent.to}>{parent.title}</Link>}
            {parent && <ChevronRight />}
            <h1 dir="auto">{title}</h1>
          </div>
          {about && <p className="soft">{about}</p>}
        </div>
        <div className="row">{actions}</div>
      </header>
      {tabs && (
        <nav className="tabs" aria-label={title}>
          {Object.entries(tabs).map(([to, name]) => (
            <NavLink key={to} to={to} end>
              {name}
            </NavLink>
          ))}
        </nav>
      )}
      <div className="stack">{children}</div>
    </>
  );
}
