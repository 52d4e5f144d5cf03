"""DeepEval keeps what was retrieved and called on the reply itself. We read those as the results of tools."""

from collections.abc import Iterator, Mapping
from typing import Any

from upheld.domain.fields import first_of

_RETRIEVED = ("retrieval_context", "retrievalContext")
_CALLED = ("tools_called", "toolsCalled")


def unfold_turns(fields: dict[str, Any], row: Mapping[str, Any]) -> None:
    """Put each reply's contexts and calls before it in `messages`."""
    if isinstance(fields.get("messages"), list):
        fields["messages"] = [message for turn in fields["messages"] for message in (*_leading_to(turn), turn)]
    elif "history" not in fields and (calls := list(_leading_to({name: row.get(name) for name in _CALLED}))):
        asked = [{"role": "user", "content": fields["question"]}] if "question" in fields else []
        fields["messages"] = [*asked, *calls]


def _leading_to(turn: object) -> Iterator[dict[str, Any]]:
    if not isinstance(turn, Mapping):
        return
    for text in _listed(first_of(turn, *_RETRIEVED)):
        yield {"role": "tool", "name": "search", "content": text}
    for call in _listed(first_of(turn, *_CALLED)):
        if isinstance(call, Mapping) and call.get("output") is not None:
            arguments = first_of(call, "input_parameters", "inputParameters")
            yield {"role": "assistant", "tool_calls": [{"name": call.get("name"), "arguments": arguments}]}
            yield {"role": "tool", "name": call.get("name"), "content": call["output"]}


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []
