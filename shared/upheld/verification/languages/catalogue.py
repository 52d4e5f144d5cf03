"""The languages that we know. Each is read from its file in `data/` when it is first needed."""

import tomllib
from dataclasses import fields
from functools import cache
from importlib.resources import files
from typing import Any

from upheld.verification.english.words import STOPWORDS
from upheld.verification.languages.language import Language, fold
from upheld.verification.languages.phrases import Phrases

CHECKED = ("en", "es", "de", "fr", "pt", "it", "nl", "pl", "ru", "zh", "ja", "ar", "hi")

ENGLISH = Language(code="en", name="English", is_checked=True, script="Latin", stemmer="english", stop_words=STOPWORDS)
"""It has no file: the package `english` knows far more of it."""

_TYPES = {field.name: field.type for field in fields(Language)}


@cache
def language_of(code: str) -> Language:
    """Any code gives a language. One that is not among the CHECKED has `is_checked` False."""
    if code == "en":
        return ENGLISH
    if code in CHECKED:
        return _checked(code)
    entry = _file("unchecked").get(code, {})
    words = frozenset(entry.get("words", "").split())
    return Language(code=code, name=entry.get("name", code), script=entry.get("script", ""), common_words=words)


@cache
def foreign_languages() -> tuple[Language, ...]:
    """All that we have data on, checked or not, other than English."""
    return tuple(map(language_of, (*CHECKED[1:], *_file("unchecked"))))


def _checked(code: str) -> Language:
    """In a file, words are parted by spaces and phrases by commas."""
    written = dict(_file(code))
    folds, joined = str.maketrans(written.pop("folds", {})), written.pop("joined", "")
    for name, text in written.items():
        if _TYPES[name] is Phrases:
            written[name] = Phrases((" ".join(phrase.split()) for phrase in fold(text, folds).split(",")), joined)
        elif _TYPES[name] == frozenset[str]:
            written[name] = frozenset(fold(text, folds).split())
    return Language(code=code, is_checked=True, folds=folds, **written)


@cache
def _file(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(f"data/{name}.toml").read_text(encoding="utf-8"))
