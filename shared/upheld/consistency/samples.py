"""Reads a sample once: its claims, the one that answers the question, and whether it refuses."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import regex

from upheld.consistency.reasoning import split_sample
from upheld.domain.case import Source
from upheld.verification.answer.claims import Piece, Shape
from upheld.verification.english.smalltalk import REFUSAL, asserts_nothing
from upheld.verification.index import SourceIndex
from upheld.verification.languages import ENGLISH, Language, detect, dialogue
from upheld.verification.languages.length import word_count
from upheld.verification.values import Value, find_values, notation_of
from upheld.verification.values.dates import spell_dates

_DECLINES = re.compile(
    r"\bI(?:'m| am| really| must| have to)? (?:(?:can't|can ?not|won't|will not|unable to|not able to) "
    r"(?:be able to )?(?:help|assist|provide|comply|answer|share|give|offer|discuss|fulfill?|do that|predict)"
    r"|(?:respectfully )?decline|have no (?:idea|information|way of knowing))\b|^(?:no idea|not sure)\W*$",
    re.I,
)
_PREAMBLE = re.compile(
    r"(?:(?:sure|certainly|of course|ok(?:ay)?|alright|well|hmm+|let(?: me|'s| us) [\w -]{1,40}"
    r"|(?:that's|that is|what) an? \w+ (?:question|one)|(?:yes, )?I(?:'m| am) (?:\w+ )?(?:sure|certain|confident)"
    r"|you(?:'re| are) (?:\w+ )?(?:right|correct)|I apologi[sz]e[\w ]{0,30})[,.!:]* ?){1,3}",
    re.I,
)
_GOES_ON = re.compile(r"\b(?:but|however|though|although)\b", re.I)
_ADVISES = re.compile(
    r"\b(?:please|you (?:could|can|may|might|should)|recommend|suggest|consider|I can|instead)\b", re.I
)
_CONCLUDES = re.compile(r"\b(?:answer|result)(?: is\b|:)|^(?:so|therefore|thus|hence)\b.*\d", re.I)
ASIDE = re.compile(r" \([^()]*\)")
_ELABORATION = re.compile(
    r"(?:,| [-–—]|—) ?(?:which|who|where|with|making|known|located"
    r"|(?:an?|the(?!.* and ))(?!.* (?:is|are|was|were) ))\b.*|,? because\b.*"
)
_NO_ANSWER_YET = re.compile(
    r"(?:yes|no|\w+ly)\W*|(?:in|on|at|as|according|based|if|when|for|after|before|since) [^,]*", re.I
)
_TOKEN = regex.compile(r"[\p{L}\p{M}\p{N}]+|[\p{S}#%&/@\\*]|-(?!\p{L})|!(?==)")
_ARTICLE = re.compile(r"\A(?:[Tt]he|an?|An|A(?= [a-z])) (?=\w)")
_EXACT_UP_TO = 1e15
_SHORT_ITEMS, _SHORT_ITEM_WORDS = 12, 4
"""A list within both is one answer. Any other is compared item by item."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Sample:
    """One of a model's replies to a question."""

    text: str
    """Without any reasoning in tags."""
    wording: str
    """Equal for samples that differ only in case, punctuation, markup, courtesies or how a value is spelled."""
    pieces: tuple[Piece, ...]
    """With offsets into the reply as it was given."""
    claims: tuple[Piece, ...]
    """The pieces that assert something."""
    gist: str
    """What it answers, without the courtesies before and the elaboration after."""
    is_list: bool
    """Its gist is only the first item of many."""
    refuses: bool
    language: Language

    @property
    def readable(self) -> bool:
        """Whether an NLI model of ours reads its language."""
        return self.language.is_checked

    @cached_property
    def values(self) -> list[Value]:
        """Those of its gist."""
        return find_values(self.gist, notation_of(self.language.code))

    @property
    def statements(self) -> list[str]:
        """Its claims, without markup."""
        return [piece.statement for piece in self.claims]

    @cached_property
    def terms(self) -> frozenset[str]:
        """The stems of its content words."""
        return frozenset(self.language.terms(self.wording))

    @cached_property
    def index(self) -> SourceIndex:
        """The sample as a source for the claims of another."""
        return SourceIndex([Source(id="sample", text=self.text)])


def read_sample(text: str, question: str | None = None) -> Sample:
    """Never fails. Only a text that is blank, or all reasoning, has no wording.

    A sample that is too short to show its language is taken to be in that of the question.
    """
    pieces, text = split_sample(text.encode(errors="replace").decode())
    worded = [piece for piece in pieces if piece.words]
    prose = " ".join(piece.statement for piece in worded if piece.shape is not Shape.CODE)
    language = detect(prose, detect(question) if question else None)
    asserting = [piece for piece in worded if _asserts(piece, language)]
    refuses = _is_refusal(worded, asserting, language)
    # "Hello" or "Sure" may be the very answer that was asked for.
    claims = [] if refuses else asserting or worded
    gist, is_list = _gist(claims)
    return Sample(
        text=text,
        wording=wording(" ".join(piece.statement for piece in claims or worded), language) or text.strip(),
        pieces=tuple(pieces),
        claims=tuple(claims),
        gist=gist or text.strip(),
        is_list=is_list,
        refuses=refuses,
        language=language,
    )


def best_spellings(samples: Iterable[Sample]) -> dict[str, Sample]:
    """For each wording, the sample that the model is shown: the commonest, among those in ordinary case if any are."""
    samples = list(samples)
    counts = Counter(sample.text for sample in samples)

    def rank(sample: Sample) -> tuple[bool, int, str]:
        return sample.text.islower() or sample.text.isupper(), -counts[sample.text], sample.text

    best: dict[str, Sample] = {}
    for sample in sorted(samples, key=rank):
        best.setdefault(sample.wording, sample)
    return best


def wording(text: str, language: Language = ENGLISH) -> str:
    """A text's words, symbols and values, in order, in one spelling."""
    text = spell_dates(unicodedata.normalize("NFKC", text))
    tokens: list[str] = []
    values = find_values(text, notation_of(language.code))
    # The "a" of "a week" is a value.
    article = None if values and values[0].start == 0 else _ARTICLE.match(text)
    position = article.end() if article else 0
    for value in values:
        tokens += [*_TOKEN.findall(text[position : value.start].casefold()), _spelling(value, text)]
        position = value.end
    tokens += _TOKEN.findall(text[position:].casefold())
    return " ".join("1" if token == "one" else token for token in tokens)


def _spelling(value: Value, text: str) -> str:
    if isinstance(value.amount, str):
        return value.amount
    if abs(value.amount) >= _EXACT_UP_TO:
        return text[value.start : value.end]
    return f"{value.amount:.15g}{value.dimension}" + (f" {value.year}" if value.year else "")


def _asserts(piece: Piece, language: Language) -> bool:
    statement = piece.statement.replace("’", "'")
    if piece.shape is Shape.CODE:
        return True
    if not language.is_english:
        return not (dialogue.asserts_nothing(statement, language) or dialogue.only_assents(statement, language))
    return not (asserts_nothing(statement) or _declines(statement, language) or _PREAMBLE.fullmatch(statement))


def _declines(statement: str, language: Language) -> bool:
    """In "I am not sure, but it is Paris" there is an answer."""
    if not language.is_english:
        return dialogue.refuses(statement, language)
    statement = statement.replace("’", "'")
    found = REFUSAL.search(statement) or _DECLINES.search(statement)
    return found is not None and not _answers_anyway(statement[found.end() :])


def _answers_anyway(rest: str) -> bool:
    return bool(_GOES_ON.search(rest) or _CONCLUDES.search(rest)) and not _ADVISES.search(rest)


def _is_refusal(pieces: list[Piece], asserting: list[Piece], language: Language) -> bool:
    """It declines before it asserts anything, and what follows is no more than advice."""
    opening = pieces[: pieces.index(asserting[0])] if asserting else pieces
    declines = any(_declines(piece.statement, language) for piece in opening)
    return declines and (not asserting or any(_ADVISES.search(piece.statement) for piece in asserting))


def _gist(claims: list[Piece]) -> tuple[str, bool]:
    """What the claims answer, and whether that is only the first item of many."""
    body = [piece for piece in claims if piece.shape is not Shape.HEADING] or claims
    statements = [piece.statement for piece in body]
    if len(statements) > 1:
        if _CONCLUDES.search(statements[-1]):
            return statements[-1], False
        if statements[0].endswith(":"):
            return _gist_of_list(statements[1:])
        if body[0].shape is not Shape.PROSE:
            return _gist_of_list(statements)
    return _without_elaboration(statements[0]) if statements else "", False


def _gist_of_list(items: list[str]) -> tuple[str, bool]:
    if len(items) > _SHORT_ITEMS or any(word_count(item) > _SHORT_ITEM_WORDS for item in items):
        return items[0], len(items) > 1
    return ", ".join(item.rstrip(".,;。，、；") for item in items), False


def _without_elaboration(statement: str) -> str:
    core = _ELABORATION.sub("", ASIDE.sub("", statement))
    # In "Yes, with a receipt" and "In France, a week", the rest is the answer.
    return statement if not core or _NO_ANSWER_YET.fullmatch(core) or _PREAMBLE.fullmatch(core) else core
