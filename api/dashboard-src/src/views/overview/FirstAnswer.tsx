import { Link } from "react-router";
import { api } from "@/api/client";
import { Card } from "@/ui/Card";
import { Empty, Loaded } from "@/ui/states";

const throughTheGateway = (model: string) => `from openai import OpenAI

client = OpenAI(base_url="${location.origin}/v1", api_key="YOUR_UPHELD_KEY")
reply = client.chat.completions.create(model=${JSON.stringify(model)}, messages=messages)
print(reply.choices[0].message.content, reply.upheld["decision"])`;

const DIRECTLY = `curl "${location.origin}/v1/verifications?wait=30" -H "Authorization: Bearer YOUR_UPHELD_KEY" \\
  -d '{"sources": ["Repairs take 6 to 8 working days."], "answer": "Repairs take 2 days."}'`;

/** Stands in for the charts of a period in which no job ended. */
export function NoTraffic() {
  const jobs = api.useQuery("get", "/v1/jobs", { params: { query: { kind: "verification", limit: 1 } } });
  return (
    <Loaded query={jobs}>
      {({ items }) =>
        items.length ? (
          <Card flush>
            <Empty title="No job ended in this period" />
          </Card>
        ) : (
          <FirstAnswer />
        )
      }
    </Loaded>
  );
}

function FirstAnswer() {
  const connections = api.useQuery("get", "/v1/connections").data?.items;
  const connection = connections?.find(({ provider }) => provider === "openai");
  return (
    <Card title="Send your first answer">
      <h3>Through the gateway</h3>
      <p>
        Point your app's OpenAI or Anthropic client here, with a <code>submit</code> key from{" "}
        <Link to="/settings/keys">Settings</Link>. Each reply is checked against its own conversation.
        {connections?.length === 0 && (
          <>
            {" "}
            First the operator must grant this project a model, in <code>connections.yaml</code>.
          </>
        )}
      </p>
      <pre tabIndex={0}>{throughTheGateway(connection?.name ?? "YOUR_CONNECTION")}</pre>
      <h3>Or send an answer that you already have</h3>
      <pre tabIndex={0}>{DIRECTLY}</pre>
      <p>
        To try it with no code, use the <Link to="/playground">playground</Link>.
      </p>
    </Card>
  );
}
