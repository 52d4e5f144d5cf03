import Markdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import { Card } from "@/ui/Card";

const ELEMENTS: Components = {
  h1: "h2",
  pre: ({ children }) => <pre dir="auto">{children}</pre>,
  table: ({ children }) => (
    <div className="table" tabIndex={0}>
      <table>{children}</table>
    </div>
  ),
};

/** HTML in the report shows as text, and a link or an image that a model wrote leads nowhere. */
export default function WrittenReport({ markdown }: { markdown: string }) {
  return (
    <Card>
      <article className="stack written">
        <Markdown remarkPlugins={[remarkGfm]} components={ELEMENTS} disallowedElements={["a", "img"]} unwrapDisallowed>
          {markdown}
        </Markdown>
      </article>
    </Card>
  );
}
