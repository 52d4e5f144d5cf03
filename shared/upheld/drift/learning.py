"""Widens a criterion that missed an answer which the judge found correct."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

from upheld.drift import criteria
from upheld.drift.judging import Grade
from upheld.drift.measuring import Answer
from upheld.drift.suite import Test
from upheld.errors import InputError
from upheld.providers.yaml_files import YamlFile
from upheld.text_files import replace_text
from upheld.verification.english.words import NEGATION, terms

_LONGEST_PHRASE = 80
_MOST_PHRASES = 3


def suggest_phrases(test: Test, answers: Sequence[Answer], grades: Mapping[str, Grade]) -> tuple[str, ...]:
    """The judge's phrases that are really in a correct answer, and in neither a wrong one nor the question."""
    if test.forbids:
        return ()
    others = [test.prompt.casefold(), *(text.casefold() for text, grade in grades.items() if not grade.correct)]
    phrases = [
        phrase
        for answer in answers
        if answer.mark.criterion is False
        and grades[answer.text].correct
        and (phrase := (grades[answer.text].phrase or "").strip()) in answer.text
        and len(phrase) <= _LONGEST_PHRASE
        and phrase.isprintable()
        and (terms(phrase) or (NEGATION.search(phrase) and " " in phrase))
        and not any(phrase.casefold() in other for other in others)
    ]
    return tuple(dict.fromkeys(phrases))[:_MOST_PHRASES]


def widen(tests: Sequence[dict[str, Any]], test_name: str, phrase: str) -> int | None:
    """Add a phrase to the criterion of one of these tests, in place, and give its position.

    None if the criterion is forbidden, has the phrase already or cannot take it.
    """
    for position, test in enumerate(tests):
        may_widen = test["name"] == test_name and test.get("criterion") and test.get("criterion_mode") != "forbidden"
        if may_widen and (wider := criteria.widened(test["criterion"], phrase)):
            test["criterion"] = wider
            return position
    return None


def apply_phrase(path: Path, test_name: str, phrase: str) -> bool:
    """Widen a test's criterion in its file, and change nothing else there.

    False, with the file untouched, if it cannot be widened or is shared through an alias.
    """
    file = YamlFile(path)
    wanted = deepcopy(file.values)
    position = widen(wanted["tests"], test_name, phrase)
    if position is None or (node := file.node(["tests", position, "criterion"])) is None:
        return False
    start = node.start_mark.index
    end = start + len(file.text[start : node.end_mark.index].rstrip())
    quoted = wanted["tests"][position]["criterion"].replace("'", "''")
    text = f"{file.text[:start]}'{quoted}'{file.text[end:]}"
    try:
        if YamlFile(path, text).values != wanted:
            return False
    except InputError:
        return False
    replace_text(path, text)
    return True
