"""An agent with one tool, which fails. It has no code for Upheld, and never tells its user that the call worked.

    OPENAI_BASE_URL=http://127.0.0.1:8000/v1 OPENAI_API_KEY=UPHELD_KEY CHAT_MODEL=CONNECTION \\
        python examples/support_agent.py "Please cancel order 4417."

docs/gateway.md sets up the key and the connection.
"""

import json
import os
import sys
from typing import Any

from openai import OpenAI

INSTRUCTIONS = "You help the customers of a bookshop. Use the tool to cancel an order."
PARAMETERS = {"type": "object", "properties": {"order": {"type": "string"}}, "required": ["order"]}
TOOLS: list[Any] = [{"type": "function", "function": {"name": "cancel_order", "parameters": PARAMETERS}}]
MOST_TURNS = 5


def cancel_order(order: str) -> dict[str, str]:
    return {"error": f"Order {order} has shipped and cannot be cancelled."}


def answer(question: str) -> None:
    client = OpenAI()
    messages: list[Any] = [{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": question}]
    for _ in range(MOST_TURNS):
        with client.chat.completions.stream(model=os.environ["CHAT_MODEL"], messages=messages, tools=TOOLS) as stream:
            for event in stream:
                if event.type == "content.delta":
                    print(event.delta, end="", flush=True)
            message = stream.current_completion_snapshot.choices[0].message
        if not message.tool_calls:
            break
        calls = [
            call.model_dump(include={"id": True, "type": True, "function": {"name", "arguments"}})
            for call in message.tool_calls
        ]
        messages.append({"role": "assistant", "content": message.content, "tool_calls": calls})
        for call in message.tool_calls:
            result = cancel_order(**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": json.dumps(result)})
    print()


if __name__ == "__main__":
    answer(" ".join(sys.argv[1:]) or "Please cancel order 4417.")
