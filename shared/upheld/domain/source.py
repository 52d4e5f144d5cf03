"""A source, and how one is read from what a retriever, a database or a framework gives."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from upheld.domain.fields import Identifier, Text, as_json, fields_of, first_of, is_empty

Sources = Sequence[Any]
"""Each a text, a `Source`, a dict, a LangChain `Document` or a LlamaIndex node."""

_TEXTS = ("text", "content", "page_content")
_IDS = ("id", "source_id", "doc_id", "id_")
_BOOKKEEPING = frozenset(
    {*_IDS, "title", "metadata", "meta", "chunk_id", "score", "distance", "similarity", "rank", "embedding", "vector"}
)
"""What a retriever says about a passage, as opposed to the fields of a record."""
_SET_APART = "knowledge:"
_SHORT_TEXT = 200
"""Characters. Such a text is one field of its record, and a longer one is a document that has some fields."""


class Source(BaseModel):
    """A document that an answer should be faithful to: prose, Markdown or JSON."""

    model_config = ConfigDict(frozen=True)

    id: Identifier
    text: Text
    title: Text | None = Field(default=None, exclude_if=is_empty)
    """What the whole text is about. Evidence has offsets into the text alone."""


def read_sources(sources: object) -> list[Source | dict[str, Any]]:
    """Each source, or its fields. One with no id takes its position, from 1. Raises ValueError for anything else."""
    if isinstance(sources, str | Mapping):
        sources = [sources]
    if not isinstance(sources, list | tuple):
        raise ValueError('expected a list of texts or of {"id", "text"} objects')
    return [_read(source, str(position)) for position, source in enumerate(sources, 1)]


def given_id(source: object) -> Any:
    """The id that a source came with, if any."""
    source = _unwrapped(source)
    if hasattr(source, "node_id"):
        return source.node_id
    found = first_of(fields_of(source) or {}, *_IDS)
    return found if found is None or isinstance(found, str | int) else str(found)


def with_distinct_ids(sources: Iterable[Source]) -> Iterator[Source]:
    """Chunks of one document share its id, and evidence must name one, so the later ones become `ID#2`, `ID#3`."""
    sources = list(sources)
    taken = {source.id for source in sources}
    renamed: dict[Source, Source] = {}
    chunks: Counter[str] = Counter()
    for source in sources:
        if source not in renamed:
            chunks[source.id] += 1
            chunk_id = source.id
            while chunks[source.id] > 1 and (chunk_id := f"{source.id}#{chunks[source.id]}") in taken:
                chunks[source.id] += 1
            renamed[source] = source.model_copy(update={"id": chunk_id})
        yield renamed[source]


def document_id(source_id: str, source_ids: Collection[str]) -> str:
    """The id of the document that this source is a later chunk of, or else its own."""
    document, _, number = source_id.rpartition("#")
    return document if number.isdecimal() and document in source_ids else source_id


def id_beside(document: str, own_ids: Collection[str]) -> str:
    """The id by which evidence names a document of a knowledge base. A case's own source may have the same name."""
    return _SET_APART + document if document in own_ids else document


def document_named(source_id: str, own_ids: Collection[str]) -> str:
    """The reverse of `id_beside`."""
    document = source_id.removeprefix(_SET_APART)
    return document if document in own_ids else source_id


def _read(source: Any, position: str) -> Source | dict[str, Any]:
    if isinstance(source, Source):
        return source
    if isinstance(source, str):
        return {"id": position, "text": source}
    if type(source) is dict and source.keys() == {"id", "text"} and set(map(type, source.values())) == {str}:
        return source
    source, source_id = _unwrapped(source), given_id(source)
    fields = fields_of(source) or {}
    if hasattr(source, "get_content"):
        text = {"text": source.get_content()}
    elif isinstance(source, Mapping) or "page_content" in fields:
        text = _text_field(fields)
    else:
        raise ValueError(f'source {position} must be a text or {{"id", "text"}}, not {type(source).__name__}')
    return {"id": position if source_id is None else source_id, "title": _title(fields), **text}


def _unwrapped(source: Any) -> Any:
    """LlamaIndex gives a node with its score, and LangChain a pair of a document and its score."""
    if isinstance(source, tuple) and len(source) == 2 and hasattr(source[0], "page_content"):
        return source[0]
    fields = fields_of(source) or {}
    is_scored_node = fields.keys() - {"class_name"} == {"node", "score"} and fields_of(fields["node"]) is not None
    return fields["node"] if is_scored_node else source


def _text_field(fields: Mapping[str, Any]) -> dict[str, Any]:
    """The text to check against. It is left out if there is none, for the validation to say so."""
    key = next((key for key in _TEXTS if key in fields), None)
    is_from_a_framework = key is not None and (key == "page_content" or "id_" in fields)
    others = [] if is_from_a_framework else [name for name in fields if name != key and name not in _BOOKKEEPING]
    if key is None:
        return {} if fields.keys() <= {"id"} else {"text": as_json(fields)}
    text = fields[key]
    if not others:
        return {"text": as_json(text) if isinstance(text, Mapping | list) else text}
    if not isinstance(text, str):
        return {"text": as_json(fields)}
    # The text comes first and as it is, so that offsets into it still hold.
    record = {key: text} if len(text) <= _SHORT_TEXT else {}
    return {"text": f"{text}\n\n{as_json(record | {name: fields[name] for name in others})}"}


def _title(fields: Mapping[str, Any]) -> str | None:
    titles = (fields.get("title"), (fields_of(fields.get("metadata")) or {}).get("title"))
    return next((title for title in titles if isinstance(title, str) and title.strip()), None)
