"""Reads the corpus in other languages. README.md has the format."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from training import conversations, corpus
from upheld.inference.meanings import load_meanings
from upheld.verification.languages import CHECKED, language_of

FOLDER = Path(__file__).parent / "corpus/languages"


def native_groups() -> list[corpus.Group]:
    """Each is named after its language, as in `de/bike shop`."""
    return list(corpus.read_groups(FOLDER, {}))


def translated_groups(originals: list[corpus.Group]) -> Iterator[corpus.Group]:
    """Translated answers over their English sources. They keep the original's name, and so are held out with it."""
    by_name = {group.name: group for group in originals}
    for group in corpus.read_groups(FOLDER / "translated", {}):
        if original := by_name.get(group.name.partition("/")[2]):
            yield replace(original, answers=group.answers)


def only_yes_or_no(group: corpus.Group) -> corpus.Group:
    """The same group, with the answers that open with a yes or a no in some language."""
    return replace(group, answers=[answer for answer in group.answers if _opens_with_yes_or_no(answer[1])])


def _opens_with_yes_or_no(template: str) -> bool:
    opening = corpus.without_slots(template)[:20]
    return any(language.yes_or_no.open(language.fold(opening)) for language in map(language_of, CHECKED))


def exchanges() -> list[conversations.Exchange]:
    return list(conversations.read_exchanges(FOLDER))


def remember_meanings() -> None:
    """Here each source serves many answers, so its sentences need not be encoded again for each."""
    model = load_meanings()
    model.of_sentence = cache(model.of_sentence)
