"""What may go with the cases of an evaluation."""

import difflib
import json
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, ConfigDict, Field, field_validator, model_validator

from upheld.errors import InputError, as_input_error
from upheld.evaluation.evaluator import cutoffs
from upheld.evaluation.gates import Gates
from upheld.evaluation.judges import LOCAL_JUDGES
from upheld.server import strict_json
from upheld.server.views import Name
from upheld.service.jobs.views import JobOptions

LLM = "llm:"
_MOST_CUTOFFS = 20
_WRITTEN_AS_JSON = ("k", "fail_under", "fail_over", "must_pass", "metadata")


class EvaluationOptions(JobOptions, Gates):
    """The options of `upheld evaluate`, under the same names."""

    model_config = ConfigDict(extra="ignore")

    name: Name = "default"
    """Runs of one dataset share a name, and are compared with the baseline of that name."""
    judge: Name = "checker"
    """checker, lexical, embeddings or llm:CONNECTION."""
    k: Annotated[
        tuple[Annotated[int, Field(ge=1, lt=10**9)], ...], BeforeValidator(lambda k: [k] if isinstance(k, int) else k)
    ] = ()
    """Cut-offs for ranking, 5 by default."""

    @field_validator("name", mode="before")
    @classmethod
    def _without_outer_spaces(cls, name: Any) -> Any:
        return name.strip() if isinstance(name, str) else name

    @field_validator("judge")
    @classmethod
    def _runs_no_code(cls, judge: str) -> str:
        if judge not in LOCAL_JUDGES and not judge.startswith(LLM):
            raise ValueError("the service has the judges checker, lexical, embeddings and llm:CONNECTION")
        return judge

    @model_validator(mode="after")
    def _few_cutoffs(self) -> Self:
        if len(cutoffs(self.k, self)) > _MOST_CUTOFFS:
            raise ValueError(f"k: at most {_MOST_CUTOFFS} cut-offs, with those that the gates name")
        return self


def read_options(texts: Iterable[tuple[str, str]], members: Mapping[str, Any], *, max_depth: int) -> EvaluationOptions:
    """The options from a query's or a form's fields, and from the keys beside `cases` in a JSON body."""
    known = EvaluationOptions.model_fields
    given: dict[str, Any] = {}
    fields = (
        (name, strict_json.parse(text.encode(), name, max_depth=max_depth) if name in _WRITTEN_AS_JSON else text)
        for name, text in texts
    )
    for name, value in [*fields, *members.items()]:
        if name in given:
            raise InputError(f"{name}: given twice.")
        if name in known:
            given[name] = value
        # A file may have keys of its own, but a gate that was misspelt must not read as one that passed.
        elif close := [*Gates.model_fields] if name == "gates" else difflib.get_close_matches(name, known, 1, 0.8):
            raise InputError(f"{name!r}: no such option. Did you mean {', '.join(close)}?")
    storable = strict_json.parse(json.dumps(given).encode(), "options", max_depth=max_depth)
    with as_input_error():
        return EvaluationOptions.model_validate({name: value for name, value in storable.items() if value is not None})
