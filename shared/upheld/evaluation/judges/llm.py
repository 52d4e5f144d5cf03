"""A judge that asks an LLM."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, Field

from upheld.domain.case import Case
from upheld.domain.result import Label
from upheld.evaluation.example import digest
from upheld.evaluation.judges.protocol import JudgeError, Verdict
from upheld.judging.material import WHAT_IS_EVIDENCE, Excerpt, prompt_fields, source_excerpts, turn_excerpt
from upheld.judging.rulings import LABELS, QUOTING, Quoted, Ruling, ruling_of
from upheld.providers import Chat, Connection, Prompt, Provider, as_data, ask_json
from upheld.providers.choosing import open_chat
from upheld.providers.structured import ANY_CASE
from upheld.verification.answer.claims import split_claims

_VERIFY = f"""Label each claim of an answer, using the evidence alone and none of your own knowledge.
{WHAT_IS_EVIDENCE}
The earlier claims explain what a claim means, and are not evidence.
{LABELS}
- skipped: it asserts nothing, as a greeting, a heading or a refusal does.
{QUOTING}
Reply with only this JSON, with one entry for each claim:
{{"verdicts": [{{"claim": NUMBER, "quotes": ["PASSAGE"], "explanation": "ONE SHORT SENTENCE", "label": "LABEL"}}]}}"""
_RELEVANCE = """Rate how far each text addresses the question, from 0 (not at all) to 1 (directly), true or not.
Reply with only this JSON, with one number for each text, in order:
{"scores": [NUMBER]}"""


class _Labelled(Quoted):
    claim: int
    label: Annotated[Literal["supported", "contradicted", "unsupported", "skipped"], ANY_CASE]


class _Verdicts(BaseModel):
    verdicts: list[_Labelled]


class _Scores(BaseModel):
    scores: list[Annotated[float, Field(strict=True, ge=0, le=1)]]


class LlmJudge:
    """Asks a model, which may be a plain function from a prompt to the reply.

    `name` stands for the model and its settings in the fingerprint. Make the judge `cacheable` only if the name changes
    whenever they do.
    """

    def __init__(
        self, model: Chat | Callable[[str], str], name: str, *, cacheable: bool = False, concurrency: int = 1
    ) -> None:
        self._model = open_chat(model)
        self.fingerprint = f"llm:{name}.v2"
        self.cacheable = cacheable
        self.concurrency = concurrency

    @classmethod
    def through(cls, provider: Provider, *, concurrency: int | None = None) -> Self:
        """The judge on a connection. Its scores are cached, which also keeps them the same from run to run."""
        name = cls.name_of(provider.connection)
        return cls(provider, name, cacheable=True, concurrency=concurrency or provider.connection.concurrency)

    @staticmethod
    def name_of(connection: Connection) -> str:
        endpoint = connection.endpoint()
        # Local servers answer to any model's name, so the address is part of what the judge is.
        server = f"@{digest(endpoint.base_url)[:8]}" if endpoint.base_url else ""
        return f"{endpoint.api}/{endpoint.model}{server}"

    def verify(self, case: Case) -> list[Verdict]:
        pieces = split_claims(case.answer, [source.id for source in case.sources])
        claims = {number: piece.statement for number, piece in enumerate(pieces, 1) if piece.statement}
        verdicts = [Verdict(piece.start, piece.end, Label.SKIPPED) for piece in pieces]
        if not claims:
            return verdicts
        shown = [*source_excerpts(case), *map(turn_excerpt, case.turns)]
        shape = Annotated[_Verdicts, AfterValidator(lambda reply: _rulings(reply, list(claims), shown))]
        rulings: dict[int, Ruling] = self._ask(_VERIFY, as_data(**prompt_fields(shown), claims=claims), shape)
        texts = case.texts()
        for number, (label, evidence, explanation) in rulings.items():
            quotes = tuple((each.source_id, texts[each.source_id][each.start : each.end]) for each in evidence)
            piece = pieces[number - 1]
            verdicts[number - 1] = Verdict(piece.start, piece.end, label, explanation.rstrip("."), quotes)
        return verdicts

    def relevance(self, question: str, texts: Sequence[str]) -> list[float]:
        rated: _Scores = self._ask(_RELEVANCE, as_data(question=question, texts=texts), _Scores)
        return rated.scores

    def interrupt(self) -> None:
        if isinstance(self._model, Provider):
            self._model.interrupt()

    def _ask(self, task: str, data: str, shape: Any) -> Any:
        asked = ask_json(self._model, Prompt(system=task, text=data, temperature=0), shape)
        if asked.value is None:
            raise JudgeError(asked.error)
        return asked.value


def _rulings(reply: _Verdicts, numbers: list[int], shown: Sequence[Excerpt]) -> dict[int, Ruling]:
    if sorted(entry.claim for entry in reply.verdicts) != numbers:
        raise ValueError(f"it does not label each of the {len(numbers)} claims once")
    rulings = {}
    for entry in reply.verdicts:
        try:
            rulings[entry.claim] = ruling_of(entry, shown)
        except ValueError as error:
            raise ValueError(f"for claim {entry.claim}, {error}") from None
    return rulings
