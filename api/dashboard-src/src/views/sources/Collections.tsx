import { Link } from "react-router";
import { api, type ListPage, paged } from "@/api/client";
import { count } from "@/text/format";
import { Card } from "@/ui/Card";
import { Time } from "@/ui/figures";
import { PagedTable } from "@/ui/Table";

/** Nothing, until the project has one. */
export function Collections() {
  const collections = api.useInfiniteQuery("get", "/v1/collections", {}, paged);
  const first: ListPage<unknown> | undefined = collections.data?.pages[0];
  if (!first?.items.length && !first?.forgotten) return null;
  return (
    <Card title="Collections" flush>
      <PagedTable
        query={collections}
        columns={[
          { name: "Name", kind: "main", cell: ({ name }) => <Link to={`/sources/collections/${name}`}>{name}</Link> },
          { name: "Version", kind: "number", cell: (row) => row.version },
          { name: "Documents", kind: "number", cell: (row) => count(row.documents) },
          { name: "Characters", kind: "number", minor: true, cell: (row) => count(row.characters) },
          { name: "Saved", minor: true, cell: (row) => <Time at={row.updated_at} /> },
        ]}
      />
    </Card>
  );
}
