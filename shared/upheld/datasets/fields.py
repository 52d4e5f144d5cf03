"""From other tools' field names to ours."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from upheld.datasets.deepeval import unfold_turns
from upheld.datasets.other_tools import gather_messages, with_split_contexts
from upheld.datasets.tracing import flattened

# Ours first. Where a row has several names for one field, the earliest that holds a value wins.
ALIASES: dict[str, tuple[str, ...]] = {
    "id": ("id", "case_id"),
    "question": ("question", "user_input", "input", "query"),
    "history": ("history", "chat_history"),
    "messages": ("messages", "turns"),
    "sources": (
        "sources",
        "retrieved_contexts",
        "retrieval_context",
        "contexts",
        "context",
        "documents",
        "source",
        "source_documents",
    ),
    "answer": ("answer", "response", "actual_output", "output"),
    "samples": ("samples",),
    "citations": ("citations",),
    "expected_claims": ("expected_claims",),
    "reference": ("reference", "ground_truth", "ground_truths", "expected_output"),
    "ranked_ids": ("ranked_ids", "retrieved_context_ids", "retrieved_ids"),
    "relevant_ids": ("relevant_ids", "reference_context_ids"),
    "tags": ("tags", "tag"),
    "must_pass": ("must_pass",),
    "expect_abstention": ("expect_abstention",),
    "hallucinated": ("hallucinated",),
    "weight": ("weight",),
}
SHOWN = 12
"""How many of a row's columns an error names."""


def _bare(name: str) -> str:
    return re.sub(r"[\W_]", "", str(name)).casefold()


_FIELDS = {_bare(alias): (field, rank) for field, names in ALIASES.items() for rank, alias in enumerate(names)}


def field_of(column: str) -> str | None:
    """Our name for a column, whatever its capitals, spaces and underscores. None for one that we ignore."""
    return _FIELDS.get(_bare(column), (None, 0))[0]


@lru_cache(maxsize=64)
def known_columns(columns: tuple[str, ...]) -> tuple[tuple[str, str], ...]:
    """Each column that we read, with our name for it. A column comes after those that it overrules."""
    known = [(column, *_FIELDS[_bare(column)]) for column in columns if _bare(column) in _FIELDS]
    known.sort(key=lambda item: (-item[2], item[0] == item[1]))
    return tuple((column, field) for column, field, _ in known)


def normalize(row: Mapping[str, Any]) -> dict[str, Any]:
    """The row under our field names, without the keys that are unknown or null."""
    row = with_split_contexts(flattened(row))
    fields = {field: row[column] for column, field in known_columns(tuple(row)) if row[column] is not None}
    gather_messages(fields, row)
    unfold_turns(fields, row)
    if type(fields.get("answer")) in (int, float):
        fields["answer"] = str(fields["answer"])
    return fields
