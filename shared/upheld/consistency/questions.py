"""Puts one question to connections: what to ask them, and what their replies show."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, model_validator

from upheld.consistency.results import MAX_CHARACTERS, MAX_SAMPLES, Consistency, Reported, SampleSet, SampleText
from upheld.consistency.samples import wording
from upheld.consistency.stances import values_clash
from upheld.domain.case import Identifier, Text
from upheld.errors import NOT_BLANK, ModelError
from upheld.providers import Chat, Prompt, Reply, Usage, as_data, ask_json
from upheld.providers.connections import Name, require_unique
from upheld.verification.languages import detect
from upheld.verification.values import find_values, notation_of

if TYPE_CHECKING:
    from upheld.consistency.checker import ConsistencyChecker

PARAPHRASES = 3
_REPEATS_OF_A_PARAPHRASE = 2
_PARAPHRASE = (
    f"Reword the question in {PARAPHRASES} different ways. Each must have exactly the same answer, and keep every name "
    'and number. Do not answer it. Reply with this JSON alone: {"questions": [<text>, ...]}'
)
# Without an example, a small model answers the question or repeats the instructions.
_EXAMPLE = "Who wrote Emma?"
_EXAMPLE_REPLY = '{"questions": ["Which author wrote Emma?", "Emma is by which writer?", "Whose novel is Emma?"]}'
_STRING = r'\s*+"(?:[^"\\]|\\.)*+"\s*+'
_LIST_OF_QUESTIONS = re.compile(rf'("questions"\s*:\s*\[{_STRING}(?:,{_STRING})*+),?\s*+(?:[\]}}]|\Z)')


class Batch(NamedTuple):
    """Samples to get from one connection, for the question or for a paraphrase of it."""

    connection: str
    question: str
    repeats: int


class Question(BaseModel):
    """A question to put to connections, several times each."""

    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)

    id: Identifier | None = None
    question: str = Field(max_length=MAX_CHARACTERS, pattern=NOT_BLANK)
    connections: list[Name] = Field(min_length=1, max_length=10)
    repeats: PositiveInt = 10
    temperature: float | None = Field(default=None, ge=0, le=2)
    """By default, the provider's own. At 0 most models repeat themselves whatever they know."""
    max_tokens: PositiveInt | None = None
    system_prompt: str | None = Field(default=None, max_length=MAX_CHARACTERS, pattern=NOT_BLANK)
    answer: SampleText | None = None
    """The one whose risk is wanted. By default, the first connection's first answer."""
    cross_exam: bool = False
    """Experimental. Also put paraphrases of the question to each connection. The last connection writes them."""

    def batches(self, paraphrases: Sequence[str] = ()) -> list[Batch]:
        """The question on each connection, in order, and then the paraphrases."""
        asked = [(self.question, self.repeats), *((text, _REPEATS_OF_A_PARAPHRASE) for text in paraphrases)]
        return [Batch(name, text, repeats) for text, repeats in asked for name in self.connections]

    @property
    def calls(self) -> int:
        """At most this many calls are made, retries aside."""
        return sum(batch.repeats for batch in self.batches([""] * PARAPHRASES * self.cross_exam)) + self.cross_exam

    @model_validator(mode="after")
    def _is_within_limits(self) -> Self:
        require_unique(self.connections)
        if self.calls > MAX_SAMPLES:
            raise ValueError(f"repeats: that makes {self.calls:,} calls, and one question takes at most {MAX_SAMPLES}")
        return self


class ConnectionReport(Reported):
    """One connection's answers to the question."""

    connection: str
    consistency: Consistency
    samples: tuple[str, ...]
    usage: Usage
    """Filtered, truncated, empty and failed replies are counted here, and are not samples."""


class CrossExam(Reported):
    """The answer against all other replies, those to paraphrases included. No gain from this has been shown."""

    experimental: Literal[True] = True
    paraphrases: tuple[str, ...]
    consistency: Consistency
    samples: tuple[str, ...]
    usage: Usage
    """Of the replies to the paraphrases."""


class QuestionReport(Consistency):
    """The consistency of all the connections' answers together, and of each connection's alone."""

    question: str
    samples: tuple[str, ...]
    connections: tuple[ConnectionReport, ...]
    cross_exam: CrossExam | None


class _Paraphrases(BaseModel):
    questions: list[Text]


def _close_list(reply: str) -> str:
    """A small model often drops or swaps the closing brackets. Each whole string is a paraphrase all the same."""
    return _LIST_OF_QUESTIONS.sub(r"\1]}", reply)


def paraphrase(question: str, model: Chat) -> list[str]:
    """Other wordings of a question, less any that changes a value. A ModelError if the model gives none."""
    example = Prompt(text=as_data(question=_EXAMPLE), system=_PARAPHRASE)
    prompt = example.followed_by(_EXAMPLE_REPLY, as_data(question=question))
    asked = ask_json(model, prompt, _Paraphrases, mend=_close_list)
    texts = {wording(text): text.replace("\0", "").strip() for text in (asked.value.questions if asked.value else ())}
    new = [text for key, text in texts.items() if key not in ("", wording(question))]
    notation = notation_of(detect(question).code)
    asked_about = find_values(question, notation)
    kept = [text for text in new if len(text) <= MAX_CHARACTERS]
    if kept := [text for text in kept if not values_clash(asked_about, find_values(text, notation))]:
        return kept[:PARAPHRASES]
    raise ModelError(f"The cross-exam got no paraphrase. {asked.error or 'Each repeated or changed the question.'}")


def conclude(
    question: Question, replies: Sequence[tuple[Batch, Sequence[Reply]]], checker: "ConsistencyChecker"
) -> QuestionReport:
    """`replies` holds each of the question's batches, in order, with what came back."""

    def check(asked: Sequence[tuple[Batch, Sequence[Reply]]]) -> tuple[Consistency, tuple[str, ...], Usage]:
        every = [reply for _, some in asked for reply in some]
        samples = [reply.text for reply in every if reply.answered]
        given = SampleSet.model_construct(
            id=question.id, question=question.question, samples=samples, answer=question.answer
        )
        return checker.check_set(given, unanswered=len(every) - len(samples)), tuple(samples), Usage.of(every)

    plain, reworded = replies[: len(question.connections)], replies[len(question.connections) :]
    connections = []
    for batch, some in plain:
        found, samples, usage = check([(batch, some)])
        connections.append(
            ConnectionReport(connection=batch.connection, consistency=found, samples=samples, usage=usage)
        )
    cross_exam = None
    if reworded:
        found, samples, _ = check(replies)
        cross_exam = CrossExam(
            paraphrases=tuple(dict.fromkeys(batch.question for batch, _ in reworded)),
            consistency=found,
            samples=samples,
            usage=Usage.of(reply for _, some in reworded for reply in some),
        )
    together, samples = check(plain)[:2] if len(plain) > 1 else (connections[0].consistency, connections[0].samples)
    return QuestionReport(
        **dict(together),
        question=question.question,
        samples=samples,
        connections=tuple(connections),
        cross_exam=cross_exam,
    )
