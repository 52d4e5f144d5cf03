"""A suite with all its text inline. It holds no path, address or key, so it is safe to take from anyone."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, ClassVar, Literal, Self

from pydantic import AfterValidator, Field, PositiveInt, ValidationInfo, field_validator, model_validator

from upheld.consistency.results import MAX_SAMPLES
from upheld.drift import criteria
from upheld.providers.connections import Name, Names, require_unique
from upheld.providers.yaml_files import Section

ALL = "all"
"""In place of connections' names, every connection there is."""


def spell_out(names: Iterable[str], every_connection: Sequence[str]) -> tuple[str, ...]:
    """Each name once, with `all` replaced by what it stands for."""
    return tuple(dict.fromkeys(name for one in names for name in (every_connection if one == ALL else [one])))


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("the text is empty")
    return text.strip()


Content = Annotated[str, Field(max_length=1_000_000), AfterValidator(_not_blank)]
Criterion = Annotated[str, Field(min_length=1, max_length=criteria.MAX_CHARACTERS), AfterValidator(criteria.checked)]
Temperature = Annotated[float, Field(ge=0, le=2)]


class Defaults(Section):
    """The keys that a test takes from the suite unless it sets them. docs/drift.md describes each key."""

    synonyms: ClassVar[Mapping[str, str]] = {"connection": "connections"}

    connections: Names = Field(default=(ALL,), min_length=1)
    repeats: int = Field(default=20, ge=1, le=MAX_SAMPLES)
    temperature: Temperature | None = None
    max_tokens: PositiveInt | None = None
    system_prompt: Content | None = None
    filler_turns: int = Field(default=0, ge=0, le=200)
    test_assentation: bool = False
    format: Literal["text", "json"] = "text"
    evaluation_mode: Literal["hybrid", "model_grounding"] = "hybrid"


class Test(Defaults):
    """One prompt, and what a good answer to it is."""

    __test__ = False  # Keeps pytest from collecting this class in the tests of whoever imports it.
    synonyms: ClassVar[Mapping[str, str]] = {**Defaults.synonyms, "expected_output": "expected"}

    name: Name
    prompt: Content
    expected: Content | None = None
    reference: Content | None = None
    criterion: Criterion | None = None
    criterion_mode: Literal["match", "forbidden"] = "match"

    @property
    def signal(self) -> Literal["expected", "reference", "criterion", "consistency"]:
        """The strongest thing at hand to score an answer against."""
        if self.expected or self.reference:
            return "expected" if self.expected else "reference"
        return "criterion" if self.criterion else "consistency"

    @property
    def has_reference(self) -> bool:
        return self.reference is not None

    @property
    def forbids(self) -> bool:
        return self.criterion_mode == "forbidden"

    @model_validator(mode="after")
    def _has_something_to_forbid(self) -> Self:
        if self.forbids and not self.criterion:
            raise ValueError("criterion_mode is forbidden, but there is no criterion")
        return self


class EvaluationSettings(Section):
    """Whether a model judges the answers too, and how."""

    use_rag_model: bool = False
    rag_model: str | None = None
    temperature: Temperature = 0
    max_context_chars: PositiveInt = 12_000
    fallback_to_deterministic: bool = True
    use_historical_context: bool = False
    auto_update_criteria: bool = False

    @property
    def judge(self) -> str | None:
        """The name of the judge's connection, if there is to be a judge."""
        return self.rag_model if self.use_rag_model else None

    @model_validator(mode="after")
    def _names_a_judge(self) -> Self:
        if self.use_rag_model and not self.rag_model:
            raise ValueError("use_rag_model needs rag_model, the name of a connection")
        return self


class Suite(Section):
    """Once built, each test has the defaults filled in."""

    defaults: Defaults = Defaults()
    tests: tuple[Test, ...] = Field(min_length=1, max_length=1_000)
    evaluation: EvaluationSettings = EvaluationSettings()

    @field_validator("tests")
    @classmethod
    def _take_defaults(cls, tests: tuple[Test, ...], info: ValidationInfo) -> tuple[Test, ...]:
        require_unique(test.name for test in tests)
        defaults = info.data.get("defaults", Defaults()).model_dump(exclude_unset=True)
        tests = tuple(
            test.model_copy(update={key: value for key, value in defaults.items() if key not in test.model_fields_set})
            for test in tests
        )
        for test in tests:
            if test.evaluation_mode == "model_grounding" and not test.has_reference:
                raise ValueError(f"model_grounding needs a reference, and {test.name!r} has none")
        return tests
