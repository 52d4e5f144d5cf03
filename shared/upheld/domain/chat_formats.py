"""Reads one message of OpenAI's chat or Responses API, of Anthropic's API, or of LangChain, LlamaIndex or Ragas."""

from collections.abc import Mapping, Sequence
from typing import Any

from upheld.domain.fields import as_json, fields_of, first_of

MAX_PARTS = 1_000
"""Of content, and of tool calls, in one message."""
TOOL_ROLES = frozenset({"tool", "function", "ipython"})

Fields = Mapping[str, Any]

_REASONING = frozenset({"thinking", "redacted_thinking", "reasoning", "reasoning_text", "summary_text", "compaction"})
_CALLS = frozenset({"tool_use", "server_tool_use", "mcp_tool_use", "tool_call"})
_TEXTS = frozenset({"text", "input_text", "output_text"})
_DOCUMENTS = frozenset({"document", "search_result"})
_MEDIA = frozenset({"image", "image_url", "input_image", "input_audio", "file", "input_file"})
_SILENT_ITEMS = _REASONING | {"item_reference", "mcp_list_tools", "mcp_approval_request", "mcp_approval_response"}
_NOT_A_MESSAGE = 'a message must be an object such as {"role": "user", "content": "..."}'


def read_message(message: object) -> dict[str, Any]:
    """The fields of a `Message`, from any of the formats or from our own. Raises ValueError for anything else."""
    fields = _unwrapped(message)
    kind = _kind(fields)
    if fields.get("role") is None and (kind in _SILENT_ITEMS or kind.endswith(("_call", "_call_output"))):
        return _responses_item(kind, fields)
    role = first_of(fields, "role", "type")
    if not isinstance(role, str):
        raise ValueError(_NOT_A_MESSAGE)
    if "tool_results" in fields:
        return dict(fields)
    if fields.keys().isdisjoint({"content", "blocks", "tool_calls", "function_call", "refusal"}):
        raise ValueError("this message has no content")

    draft = _Draft(role)
    content = first_of(fields, "content", "blocks", "refusal")
    if role.casefold() in TOOL_ROLES:
        draft.add_result(content, fields)
        draft.drop_bare_result()
    else:
        draft.add_content(content)
    # LangChain repeats, under `tool_calls`, the calls that Anthropic put in the content.
    if not draft.calls:
        older_call = [fields["function_call"]] if fields.get("function_call") else []
        draft.calls = [_call(call) for call in _objects(fields.get("tool_calls") or older_call, "tool_calls")]
    return draft.fields()


class _Draft:
    """A message that is put together part by part."""

    def __init__(self, role: str) -> None:
        self.role = role
        self.calls: list[dict[str, Any]] = []
        self._results: list[dict[str, Any]] = []
        self._texts: list[str] = []
        self._length = 0

    def fields(self) -> dict[str, Any]:
        content = "".join(self._texts)
        return {"role": self.role, "content": content, "tool_calls": self.calls, "tool_results": self._results}

    def add_content(self, content: object) -> None:
        if content is None or isinstance(content, str):
            self._add_text(content or "")
            return
        after_citation = False
        for part in _objects(content, "content"):
            kind = _kind(part)
            if kind in _CALLS:
                self.calls.append(_call(part))
            elif kind.endswith("tool_result"):
                self.add_result(part.get("content"), part)
            elif (text := _part_text(part)) is not None:
                # Anthropic cuts a sentence into blocks wherever a citation starts or ends.
                is_cited = kind == "text" and bool(part.get("citations"))
                self._add_text(text, separator="" if is_cited or after_citation else "\n")
                after_citation = is_cited

    def add_result(self, output: object, about: Fields) -> None:
        text = _output_text(output)
        self._add_text(text)
        self._results.append(
            {
                "call_id": first_of(about, "tool_call_id", "tool_use_id", "call_id"),
                "name": about.get("name"),
                "start": self._length - len(text),
                "end": self._length,
                "is_error": about.get("is_error") is True or about.get("status") in ("error", "failed"),
            }
        )

    def drop_bare_result(self) -> None:
        """A tool's message says no more with a result that names no call, and its digest would differ."""
        self._results = [each for each in self._results if each["call_id"] or each["name"] or each["is_error"]]

    def _add_text(self, text: str, separator: str = "\n") -> None:
        self._texts.append(separator + text if self._texts else text)
        self._length += len(self._texts[-1])


def _unwrapped(message: object) -> Fields:
    """LangChain writes a message as a pair, or serialises it under `data` or `kwargs`."""
    if isinstance(message, list | tuple) and len(message) == 2 and str(message[0]).isalpha():
        return {"role": message[0], "content": message[1]}
    fields = fields_of(message)
    if fields is None:
        raise ValueError(_NOT_A_MESSAGE)
    inner = first_of(fields, "data", "kwargs")
    return {"type": fields.get("type"), **inner} if "content" not in fields and isinstance(inner, Mapping) else fields


def _responses_item(kind: str, item: Fields) -> dict[str, Any]:
    """An item that is not a message. A tool that OpenAI runs itself has its call and its result in one item."""
    if kind.endswith("_call_output"):
        draft = _Draft("tool")
        draft.add_result(item.get("output"), item)
        return draft.fields()
    draft = _Draft("assistant")
    if kind.endswith("_call"):
        call = _call({**item, "name": item.get("name") or kind.removesuffix("_call")})
        draft.calls.append(call)
        if (output := first_of(item, "error", "output", "outputs", "results")) is not None:
            draft.role = "tool"
            draft.add_result(output, {**item, "call_id": call["id"], "is_error": bool(item.get("error"))})
    return draft.fields()


def _call(call: Fields) -> dict[str, Any]:
    described = fields_of(first_of(call, "function", "custom")) or call
    arguments = first_of(described, "arguments", "input", "args", "queries", "code", "action")
    return {
        "id": first_of(call, "call_id", "id"),
        "name": described.get("name"),
        "arguments": arguments if isinstance(arguments, str) else as_json({} if arguments is None else arguments),
    }


def _output_text(output: object) -> str:
    """What a tool returned: a text, a list of content parts, or data, which is kept as JSON."""
    if output is None or isinstance(output, str):
        return output or ""
    if isinstance(output, list | tuple) and output and all(map(_is_part, output)):
        texts = map(_part_text, _objects(output, "content"))
        return "\n".join(text for text in texts if text is not None)
    return as_json(output)


def _is_part(value: object) -> bool:
    """A tool's own records may have a `type` too, even "file" or "document"."""
    part = fields_of(value) or {}
    kind = _kind(part)
    if kind in _TEXTS:
        return isinstance(part.get("text"), str)
    if kind == "search_result":
        return "source" in part and isinstance(part.get("content"), list)
    payload = first_of(part, "source", "image_url", "input_audio", "file", "file_id", "file_data", "file_url", "data")
    return kind in _DOCUMENTS | _MEDIA and payload is not None


def _part_text(part: Fields) -> str | None:
    """None for a part with no text to read, such as an image, and for reasoning."""
    kind = _kind(part)
    if kind in _REASONING:
        return None
    if kind in _DOCUMENTS:
        return _document_text(part)
    text = first_of(part, "text", "refusal")
    if isinstance(text, str):
        return text
    if kind in _TEXTS or not kind:
        raise ValueError('a part of content must be an object such as {"type": "text", "text": "..."}')
    return None


def _document_text(block: Fields) -> str | None:
    """The title and text of one of Anthropic's `document` or `search_result` blocks. A PDF has none that we read."""
    source = fields_of(block.get("source")) or block
    body = source.get("data") if source.get("type") == "text" else source.get("content")
    if body is None:
        return None
    texts = [body] if isinstance(body, str) else [part.get("text") for part in _objects(body, "a document's content")]
    return "\n".join(text for text in (block.get("title"), *texts) if isinstance(text, str))


def _objects(items: object, name: str) -> Sequence[Fields]:
    if not isinstance(items, list | tuple):
        raise ValueError(f"{name} must be a list" if name == "tool_calls" else f"{name} must be a text or a list")
    if len(items) > MAX_PARTS:
        raise ValueError(f"{name} has {len(items):,} items, and the limit is {MAX_PARTS:,}")
    objects = [{"text": item} if isinstance(item, str) else fields_of(item) for item in items]
    if None in objects:
        raise ValueError(f"each item of {name} must be an object")
    return [item for item in objects if item is not None]


def _kind(fields: Fields) -> str:
    kind = first_of(fields, "type", "block_type")
    return kind if isinstance(kind, str) else ""
