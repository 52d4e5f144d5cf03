export type Settings = Record<string, unknown>;

export interface Change {
  /** The names that lead to the value, from the outermost. */
  path: string[];
  before: unknown;
  after: unknown;
}

const isSection = (value: unknown): value is Settings => value instanceof Object && !Array.isArray(value);

/** A form gives checkboxes in its own order, and ends lines in its own way. Neither is a change. */
function comparable(value: unknown) {
  if (typeof value === "string") return value.replaceAll("\r\n", "\n");
  return JSON.stringify(Array.isArray(value) ? value.toSorted() : (value ?? null));
}

/** The values that `after` sets and that differ from those of `before`. */
export function changesBetween(before: Settings, after: Settings, within: string[] = []): Change[] {
  return Object.entries(after).flatMap(([name, value]) => {
    const [path, old] = [[...within, name], before[name]];
    if (isSection(old) && isSection(value)) return changesBetween(old, value, path);
    return comparable(old) === comparable(value) ? [] : [{ path, before: old, after: value }];
  });
}

/** A copy of the settings with these changes. One within a section that has since been turned off is left out. */
export function withChanges(settings: Settings, changes: Pick<Change, "path" | "after">[]) {
  const changed = structuredClone(settings);
  for (const { path, after } of changes) {
    let section: unknown = changed;
    for (const name of path.slice(0, -1)) section = isSection(section) && section[name];
    if (isSection(section)) section[path.at(-1) ?? ""] = after;
  }
  return changed;
}
