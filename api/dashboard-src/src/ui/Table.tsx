import { clsx } from "clsx";
import type { ReactNode } from "react";
import type { ListPage } from "@/api/client";
import { Loaded, type Query } from "./states";

const TALL_ROW_PIXELS = 160;

export interface Column<Row> {
  name: string;
  cell: (row: Row, index: number) => ReactNode;
  /** `main` takes the spare width and is cut to one line. `prose` takes it and wraps. */
  kind?: "number" | "main" | "prose" | "controls";
  /** Left out on a narrow screen. */
  minor?: boolean;
}

interface Props<Row> {
  columns: Column<Row>[];
  /** Shown in place of a table with no rows. */
  empty?: ReactNode;
  /** Needed if rows can move while a cell has state or the focus. */
  rowKey?: (row: Row) => string;
}

export function Table<Row>({ rows, columns, empty, rowKey }: Props<Row> & { rows: readonly Row[] }) {
  if (!rows.length) return empty;
  const classOf = (column: Column<Row>) => clsx(column.kind, column.minor && "minor");
  const holdsText = ({ kind }: Column<Row>) => kind === "main" || kind === "prose";
  return (
    <div className="table" tabIndex={0}>
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column.name} scope="col" className={classOf(column)}>
                <span className={clsx(column.kind === "controls" && "unseen")}>{column.name}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={rowKey?.(row) ?? index}>
              {columns.map((column) => (
                <td key={column.name} className={classOf(column)} dir={holdsText(column) ? "auto" : undefined}>
                  {column.cell(row, index)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

interface PagedQuery<Row> extends Query<{ pages: ListPage<Row>[] }> {
  hasNextPage: boolean;
  isFetchingNextPage: boolean;
  fetchNextPage: () => unknown;
}

/** The items of every page read so far, with a button for the next. */
export function Paged<Row>({ query, children }: { query: PagedQuery<Row>; children: (rows: Row[]) => ReactNode }) {
  const pages = query.data?.pages ?? [];
  if (pages.some((page) => page.forgotten !== undefined)) {
    const rows = pages.reduce((sum, page) => sum + (page.forgotten ?? 0), 0);
    // Tall enough that Back can return to its place before the rows have been read again.
    return (
      <div style={{ minHeight: query.error ? 0 : rows * TALL_ROW_PIXELS }}>
        <Loaded query={{ ...query, data: undefined }}>{() => null}</Loaded>
      </div>
    );
  }
  return (
    <>
      <Loaded query={query}>{({ pages }) => children(pages.flatMap((page) => page.items))}</Loaded>
      {query.hasNextPage && (
        <div className="more">
          <button type="button" disabled={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
            Show more
          </button>
        </div>
      )}
    </>
  );
}

export function PagedTable<Row>({ query, ...table }: Props<Row> & { query: PagedQuery<Row> }) {
  return <Paged query={query}>{(rows) => <Table rows={rows} {...table} />}</Paged>;
}
