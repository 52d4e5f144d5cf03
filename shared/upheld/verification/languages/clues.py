"""What the words of a text show of its language, without a statistical detector."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache, cached_property, lru_cache

import regex

from upheld import text_caches
from upheld.verification.english.words import STOPWORDS, related, stem, vocabulary
from upheld.verification.languages.catalogue import foreign_languages
from upheld.verification.languages.language import Language
from upheld.verification.languages.scripts import runs

ONLY_ENGLISH = STOPWORDS - vocabulary(
    """a all also am an are as at be by can d do don for had has have he her i in is just ll m me more most my no of on
    once or over re s same so t to us ve was we will"""
)
"""Those left out are common words of other languages too."""

_CODE_SPAN = r"`[^`\n]{1,200}`"
_IDENTIFIER = r"(?<![!-~])[!-~]*?(?:[\d@_\\=]|[A-Za-z][/.][A-Za-z]{2}|--)[!-~]*+"
_NOT_LANGUAGE = regex.compile(f"{_CODE_SPAN}|{_IDENTIFIER}")
_CAPITALISED = r"\p{Lu}[\p{L}\p{M}]*+"
_PARTICLE = r"(?:d[aeiou]|de[lnrs]|d[ao]s|dell[ao]|l[ae]s?|los|van|von|[ae]l|en|[ey]|sur|am|bin|ter?)"
_AFTER_A_WORD = rf"(?<=[\p{{L}}\p{{M}}],?)[ '’-]{_CAPITALISED}"
_WITH_A_PARTICLE = rf"(?<=\p{{Lu}}\p{{Ll}}{{1,24}}) (?:{_PARTICLE}[ -]){{1,2}}{_CAPITALISED}"
_WITH_ITS_ARTICLE = rf"\b(?:L[aeo]s?|[AEI]l|D[aeiu]|Del|Van) {_CAPITALISED}"
_IN_CAPITALS = r"\b\p{Lu}{2,}+\b"
_NAME = regex.compile(f"{_AFTER_A_WORD}|{_WITH_A_PARTICLE}|{_WITH_ITS_ARTICLE}|{_IN_CAPITALS}")


class Clues:
    """A text without its code and identifiers, which are in no language."""

    def __init__(self, text: str) -> None:
        self.text = _NOT_LANGUAGE.sub(" ; ", unicodedata.normalize("NFC", text))

    @cached_property
    def without_names(self) -> str:
        """A capital shows a name, unless it opens a sentence or a whole sentence is in capitals."""
        return self.text.lower() if self.text.isupper() and self.text.count(" ") > 2 else _NAME.sub(" ;", self.text)

    @cached_property
    def words(self) -> list[str]:
        """Those that are no names, in lower case."""
        return runs(self.without_names.lower())

    @cached_property
    def uncapitalised(self) -> list[str]:
        """The words that cannot be names even though they come first."""
        return [word for word in runs(self.without_names) if word == word.lower() and len(word) > 1]

    @cached_property
    def strange(self) -> list[str]:
        """The words that are not common in English."""
        return [word for word in self.words if not is_english_word(word)]

    @cached_property
    def only_english(self) -> int:
        """How many different words it has that are English and nothing else."""
        return len(ONLY_ENGLISH.intersection(self.words))

    @cached_property
    def votes(self) -> Counter[Language]:
        """For each language but English, how many of its commonest words the text has."""
        return votes_of(self.words)


@lru_cache(maxsize=1 << 14)
def is_english_word(word: str) -> bool:
    return word in STOPWORDS or (len(word) > 2 and bool(related(stem(word))))


text_caches.register(is_english_word.cache_clear)


def votes_of(words: Iterable[str]) -> Counter[Language]:
    users = _users_of_words()
    return Counter(language for word in dict.fromkeys(words) for language in users.get(_folded(word), ()))


def _folded(word: str) -> str:
    return word if word.isascii() else word.casefold().translate(_all_folds())


@cache
def _all_folds() -> dict[int, str]:
    return {written: read for language in foreign_languages() for written, read in language.folds.items()}


@cache
def _users_of_words() -> dict[str, list[Language]]:
    users = defaultdict(list)
    for language in foreign_languages():
        replies = (*language.yes_or_no.phrases, *language.assents.phrases, *language.courtesies.phrases)
        for word in {_folded(word) for word in (*language.stop_words, *language.common_words, *replies)}:
            users[word].append(language)
    return dict(users)
