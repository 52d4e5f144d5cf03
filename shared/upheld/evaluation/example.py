"""A row of a dataset: a case, and what is expected of it."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Self

import orjson
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from upheld.domain.case import Case, Identifier, Text
from upheld.domain.conversation import Speaker
from upheld.domain.source import given_id
from upheld.errors import InputError, as_input_error


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str | int) else value


def _graded(ids: Any) -> Any:
    ids = _listed(ids)
    return dict.fromkeys(ids, 1) if isinstance(ids, list | tuple) and all(type(i) in (str, int) for i in ids) else ids


Grade = Annotated[float, Field(ge=-1e9, le=1e9)]
Texts = Annotated[tuple[Text, ...], BeforeValidator(_listed)]
Names = Annotated[tuple[Identifier, ...], BeforeValidator(_listed)]


class Annotations(BaseModel):
    """What a row says besides its case."""

    model_config = ConfigDict(frozen=True)

    citations: Names | None = None
    """Sources that the answer cites as a whole, besides those in its markers."""
    ranked_ids: Names | None = None
    relevant_ids: Annotated[dict[Identifier, Grade], BeforeValidator(_graded)] | None = None
    """The grade of each id. A plain list grades them all 1."""
    expected_claims: Texts = ()
    reference: Texts = ()
    expect_abstention: bool = False
    must_pass: bool = False
    tags: Names = ()


_ANNOTATED = frozenset(Annotations.model_fields)
_NO_ANNOTATIONS = Annotations()


@dataclass(frozen=True, slots=True)
class Example:
    """One row to evaluate."""

    case: Case
    annotations: Annotations
    answered: bool = True
    """False for a row of retrieval alone, whose case has an empty answer."""
    sourced: bool = True
    """False if the row has no field of sources. An empty list is a retrieval that found nothing."""
    numbered: bool = False
    """True if the row grades retrieval and its sources came without ids, so that theirs are only positions."""
    error: str | None = None
    """Why the pipeline gave no answer."""

    @classmethod
    def parse(cls, fields: Mapping[str, Any]) -> Self:
        """Build an example from fields under our names. Only a row that grades retrieval may lack a case."""
        if "question" in fields and {"answer", "ranked_ids", "sources", "messages"}.isdisjoint(fields):
            raise InputError("this question has no answer and no sources. Add them, or get them with --pipeline.")
        annotations = _annotations(fields)
        if annotations.relevant_ids is None:
            return cls(Case.parse(fields), annotations)
        case = _partial_case(fields)
        numbered = bool(case.sources) and not _has_ids(fields["sources"])
        answered, sourced = ("answer" in fields or "messages" in fields), ("sources" in fields or "messages" in fields)
        example = cls(case, annotations, answered, sourced, numbered)
        if annotations.ranked_ids is None and not example.sourced:
            raise InputError("ranked_ids: Field required")
        return example

    @classmethod
    def unanswered(cls, fields: Mapping[str, Any], error: str) -> Self:
        """A question whose answer could not be had."""
        return cls(_partial_case({"answer": "", **fields}), _annotations(fields), error=error)

    def fields(self) -> dict[str, Any]:
        """What `parse` would make this example from."""
        absent = {name for name, given in (("answer", self.answered), ("sources", self.sourced)) if not given}
        bare = {"sources": [source.model_dump(exclude={"id"}) for source in self.case.sources]} if self.numbered else {}
        return self.case.model_dump(exclude=absent) | bare | self.annotations.model_dump(exclude_defaults=True)

    @property
    def key(self) -> str:
        """Names what is asked and expected, and nothing that the system gave, so that two runs can be paired."""
        case, notes = self.case, self.annotations
        history = [(turn.role, turn.content) for turn in case.history]
        if case.messages and not case.question:
            history = [("user", turn.text) for turn in case.turns if turn.speaker is Speaker.USER]
        expected = (notes.expected_claims, notes.reference, notes.relevant_ids, notes.expect_abstention)
        return digest((case.id, case.question, history, expected))


def digest(value: object) -> str:
    """A short fingerprint of JSON values, whatever the order of their keys."""
    return hashlib.blake2b(orjson.dumps(value, option=orjson.OPT_SORT_KEYS), digest_size=12).hexdigest()


def _has_ids(sources: object) -> bool:
    return any(given_id(source) is not None for source in (sources if isinstance(sources, list | tuple) else [sources]))


def _partial_case(fields: Mapping[str, Any]) -> Case:
    return Case.parse({"answer": None if fields.get("messages") else "", "sources": (), **fields})


def _annotations(fields: Mapping[str, Any]) -> Annotations:
    if _ANNOTATED.isdisjoint(fields):
        return _NO_ANNOTATIONS
    with as_input_error():
        return Annotations.model_validate(fields)
