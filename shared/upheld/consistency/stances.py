"""Asks the NLI model what one sample says of a statement of another."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from upheld.consistency.samples import ASIDE, Sample
from upheld.inference.pairs import Pair, Score, Scorer
from upheld.verification.answer.context import Context, Discourse
from upheld.verification.english.words import words
from upheld.verification.evidence import Scope, select
from upheld.verification.languages import ENGLISH, Language, detect
from upheld.verification.languages.length import first_words, word_count
from upheld.verification.premise import write_premise
from upheld.verification.values import Value, find_values, near, notation_of, same

_FRAME = "The answer is"
_FRAGMENT_WORDS = 4
_SUBJECT_WORDS = 4
_QUESTION_CHARACTERS = 1_000
_WORD = re.compile(r"\w+")


class Statement(NamedTuple):
    text: str
    context: Context
    language: Language


class Stance(NamedTuple):
    """Chances that sum to at most 1. The rest is the chance that the sample is silent on the statement."""

    supports: float = 0.0
    contradicts: float = 0.0


def values_clash(stated: Sequence[Value], claimed: Sequence[Value], asked: Sequence[Value] = ()) -> bool:
    """Whether a value is claimed that is neither stated nor asked about, and another of that kind is stated."""
    missing = [a for a in claimed if not any(same(a, b) or near(a, b) for b in (*stated, *asked))]
    spare = [b for b in stated if not any(same(a, b) for a in (*claimed, *asked))]
    return any(a.dimension == b.dimension for a in missing for b in spare)


class Stances:
    """For the samples of one question. It scores each pair of texts once."""

    def __init__(self, scorer: Scorer, question: str | None) -> None:
        self._scorer = scorer
        self.question = (question or "")[-_QUESTION_CHARACTERS:]
        """The end of the question, which is all that the model is shown."""
        self.language = detect(self.question) if self.question else ENGLISH
        """The question's."""
        self._scores: dict[Pair, Score | None] = {}

    @property
    def calls(self) -> int:
        """How many pairs the model has been given."""
        return len(self._scores)

    def statements(self, sample: Sample) -> list[Statement]:
        """Each claim of a sample, with what it needs to be understood."""
        discourse, claims = self._discourse(), set(sample.claims)
        followed = [
            (piece, discourse.follow(piece, sample.language, asserts=piece in claims)) for piece in sample.pieces
        ]
        return [
            Statement(piece.statement, _trimmed(context), sample.language)
            for piece, context in followed
            if piece in claims
        ]

    def gist(self, sample: Sample) -> Statement:
        """What a sample answers. Nothing supports that of a refusal, which is empty."""
        return Statement(sample.gist if sample.claims else "", Context(self._discourse().question, ""), sample.language)

    def _discourse(self) -> Discourse:
        return Discourse([self.question] if self.question else [])

    def take(self, asked: Sequence[tuple[Sample, Statement]]) -> list[Stance]:
        """The stance of each sample on its statement. A refusal, and text that the model cannot read, is silent."""
        pairs = [_pair(sample, statement, self.language) for sample, statement in asked]
        fresh = list(dict.fromkeys(pair for pair in pairs if pair and pair not in self._scores))
        self._scores |= zip(fresh, self._scorer.score(fresh) if fresh else (), strict=True)
        return [
            _stance(pair, self._scores[pair], sample.language, statement.language) if pair else Stance()
            for pair, (sample, statement) in zip(pairs, asked, strict=True)
        ]


def _trimmed(context: Context) -> Context:
    """An earlier claim is there to name the subject. The rest of it is often what a sample contradicts."""
    if context.earlier.endswith(":"):
        return context
    return context._replace(earlier=first_words(ASIDE.sub("", context.earlier), _SUBJECT_WORDS))


def _pair(sample: Sample, statement: Statement, asked_in: Language) -> Pair | None:
    language = statement.language
    if sample.refuses or not (sample.readable and language.is_checked):
        return None
    if not (words(sample.gist) and words(statement.text)):  # The model reads one emoji as any other.
        return None
    values = find_values(statement.text, notation_of(language.code))
    passages = select(Scope(sample.index, language=language), statement.text, values, statement.context).entries
    evidence = write_premise(passages, statement.text, values)
    premise, hypothesis = evidence or sample.gist, statement.text + "." * statement.text[-1:].isalnum()
    hypothesis = _in_the_case_of(premise, hypothesis, language)
    if question := statement.context.question:
        # "Paris" says nothing without its question, but a question that lists choices would seem to bear out any.
        is_choice = set(language.terms(hypothesis)) <= set(language.terms(question))
        premise = f"{_FRAME} {premise}" if is_choice else f"{question} {_FRAME} {premise}"
        if is_choice or word_count(hypothesis) <= _FRAGMENT_WORDS:
            hypothesis = f"{_FRAME} {hypothesis}"
    multilingual = any(one.is_checked and not one.is_english for one in (sample.language, language, asked_in))
    return Pair(premise, hypothesis, statement.context.text, multilingual=multilingual)


def _in_the_case_of(premise: str, hypothesis: str, language: Language) -> str:
    """The hypothesis, with each content word in the premise's case. To the model, "canberra" is not "Canberra"."""
    written = _WORD.findall(premise)
    exact, by_folded = set(written), {word.casefold(): word for word in written}

    def respelled(found: re.Match[str]) -> str:
        word = found[0]
        return word if word in exact or not language.terms(word) else by_folded.get(word.casefold(), word)

    return _WORD.sub(respelled, hypothesis)


def _stance(pair: Pair, score: Score | None, premise_in: Language, hypothesis_in: Language) -> Stance:
    if score is None:
        return Stance()
    total = score.entailment + score.contradiction + score.neutral or 1
    stated = find_values(pair.premise, notation_of(premise_in.code))
    claimed = find_values(pair.hypothesis, notation_of(hypothesis_in.code))
    supports = 0 if values_clash(stated, claimed) else score.entailment / total
    return Stance(supports, score.contradiction / total)
