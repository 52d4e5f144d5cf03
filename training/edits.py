"""Makes subtle faults in sentences about an article: the kinds that summarisers make by mixing up its parts."""

import calendar
import random
import re
from collections.abc import Iterator

from benchmark.labelled import Row
from upheld.verification.english.words import STOPWORDS
from upheld.verification.sentences import sentences

_NAME = re.compile(r"(?<![\w'-])[A-Z][a-z]{2,}(?: [A-Z][a-z]+){0,2}(?![\w-])")
_NUMBER = re.compile(r"(?<![\w.,:$])\d{1,4}(?![\w:]|[.,]\d)")
_PRONOUN = re.compile(r"\b(?:[Hh]e|[Ss]he|[Hh]is)\b")
_OTHER_PRONOUN = {"he": "she", "she": "he", "his": "her", "He": "She", "She": "He", "His": "Her"}
_ADJUNCT = re.compile(r" (?:after|before|because|when|while|during|following|despite|until) [^,;\"]{12,90}(?=\.$)")
_ASIDE = re.compile(r", (?:who|which|an?|according to) [^,\"]{5,80}(?:,|(?=\.$))")
_ATTRIBUTION = re.compile(r", [\w .]{2,40} (?:said|says|reported)(?=\.$)")

Edit = tuple[int, int, str]
"""The start and end of the words to replace, and what takes their place."""


def extracts(article: str, rng: random.Random) -> list[str]:
    """Sentences of an article, shortened as an extractive summariser would."""
    whole = [article[start:end] for start, end in sentences(article, 0, len(article))]
    plain = [s for s in whole if 50 < len(s) < 200 and s[0].isupper() and s.endswith(".") and '"' not in s]
    return [_ATTRIBUTION.sub("", _ASIDE.sub("", sentence)) for sentence in rng.sample(plain, min(3, len(plain)))]


def twins(sentence: str, article: str, rng: random.Random) -> Iterator[Row]:
    """A faithful sentence, and the same with one part taken from elsewhere in the article."""
    kinds = [_other_name, _other_name, _other_name, _swapped_names, _other_number, _other_adjunct, _other_pronoun]
    edit = next(filter(None, (kind(sentence, article, rng) for kind in rng.sample(kinds, 4))), None)
    if edit is None:
        return
    start, end, words = edit
    row = {"sources": [article], "idle": []}
    yield row | {"answer": sentence, "hallucinated": False, "spans": []}
    span = {"start": start, "end": start + len(words), "label": None}
    yield row | {"answer": sentence[:start] + words + sentence[end:], "hallucinated": True, "spans": [span]}


def _names(text: str, article: str) -> list[re.Match[str]]:
    """Capitalised words that the article has inside a sentence, and never in lower case."""
    firsts = ((name, name[0].split()[0].lower()) for name in _NAME.finditer(text))
    proper = [name for name, first in firsts if first not in STOPWORDS and f" {first} " not in article]
    return [name for name in proper if re.search(rf"[a-z,] {name[0]}", article)]


def _kind(match: re.Match[str]) -> str:
    """Roughly what kind of thing a name is. Places follow "in", and people follow no such word."""
    if match[0].endswith("day") or match[0] in calendar.month_name:
        return "day" if match[0].endswith("day") else "month"
    before = match.string[: match.start()].split()[-1:]
    return before[0].lower() if before and before[0].lower() in ("in", "on", "the", "at") else ""


def _other_name(sentence: str, article: str, rng: random.Random) -> Edit | None:
    if not (own := _names(sentence, article)):
        return None
    name, everyone = rng.choice(own), _names(article, article)
    aliases = {word for other in everyone if set(other[0].split()) & set(name[0].split()) for word in other[0].split()}
    others = [
        other[0]
        for other in everyone
        if aliases.isdisjoint(other[0].split()) and other[0] not in sentence and _kind(other) == _kind(name)
    ]
    return (*name.span(), rng.choice(others)) if others else None


def _swapped_names(sentence: str, article: str, rng: random.Random) -> Edit | None:
    names = [name for name in _names(sentence, article) if not _kind(name)]
    if len(names) < 2 or not set(names[0][0].split()).isdisjoint(names[1][0].split()):
        return None
    first, second = names[:2]
    between = sentence[first.end() : second.start()]
    if len(between.split()) < 2 or "," in between or " and " in between or " with " in between:
        return None  # Names in a list may change places.
    return first.start(), second.end(), second[0] + between + first[0]


def _other_number(sentence: str, article: str, rng: random.Random) -> Edit | None:
    if not (own := list(_NUMBER.finditer(sentence))):
        return None
    number = rng.choice(own)
    others = [n for n in _NUMBER.findall(article) if n not in sentence and (len(n) == 4) == (len(number[0]) == 4)]
    return (*number.span(), rng.choice(others)) if others else None


def _other_adjunct(sentence: str, article: str, rng: random.Random) -> Edit | None:
    found = (_ADJUNCT.search(article[start:end]) for start, end in sentences(article, 0, len(article)))
    others = [adjunct[0] for adjunct in found if adjunct and adjunct[0][:20] not in sentence]
    own = _ADJUNCT.search(sentence)
    return (*own.span(), rng.choice(others)) if own and others else None


def _other_pronoun(sentence: str, article: str, rng: random.Random) -> Edit | None:
    pronoun = _PRONOUN.search(sentence)
    return (*pronoun.span(), _OTHER_PRONOUN[pronoun[0]]) if pronoun else None
