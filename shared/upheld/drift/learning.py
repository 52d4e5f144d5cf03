"""Widens a criterion that missed an answer which the judge found correct."""

import io
import sys
from collections.abc import Mapping, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap
from ruamel.yaml.error import YAMLError
from ruamel.yaml.resolver import VersionedResolver
from ruamel.yaml.scalarstring import SingleQuotedScalarString
from ruamel.yaml.util import load_yaml_guess_indent

from upheld.drift import criteria
from upheld.drift.judging import Grade
from upheld.drift.measuring import Answer
from upheld.drift.suite import Test
from upheld.errors import InputError
from upheld.providers.yaml_files import YamlFile, null_and_merge_only
from upheld.text_files import replace_text
from upheld.verification.languages import detect

_LONGEST_PHRASE = 80
_MOST_PHRASES = 3


def suggest_phrases(test: Test, answers: Sequence[Answer], grades: Mapping[str, Grade]) -> tuple[str, ...]:
    """The judge's phrases that are really in a correct answer, and in neither a wrong one nor the question."""
    if test.forbids:
        return ()
    others = [test.prompt.casefold(), *(text.casefold() for text, grade in grades.items() if not grade.correct)]
    phrases = []
    for answer in answers:
        grade = grades[answer.text]
        phrase = (grade.phrase or "").strip()
        was_missed = answer.mark.criterion is False and grade.correct
        if was_missed and phrase in answer.text and _is_telling(phrase, others):
            phrases.append(phrase)
    return tuple(dict.fromkeys(phrases))[:_MOST_PHRASES]


def _is_telling(phrase: str, others: Sequence[str]) -> bool:
    """It is short, it says something, and none of the other texts has it."""
    if len(phrase) > _LONGEST_PHRASE or not phrase.isprintable():
        return False
    language = detect(phrase)
    is_denial = language.negates(phrase) and " " in phrase
    return bool(language.terms(phrase) or is_denial) and not any(phrase.casefold() in other for other in others)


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
    """Widen a test's criterion in its file, keeping the file's comments, quotes, order and indentation.

    False, with the file untouched, if it cannot be widened or is shared through an alias.
    """
    file = YamlFile(path)
    wanted = deepcopy(file.values)
    position = widen(wanted["tests"], test_name, phrase)
    if position is None:
        return False
    try:
        text = _with_criterion(file.text, position, wanted["tests"][position]["criterion"])
        # Through an alias, the edit may have reached another test.
        if text is None or YamlFile(path, text).values != wanted:
            return False
    except (InputError, YAMLError, ValueError):
        return False
    replace_text(path, text)
    return True


class _TextResolver(VersionedResolver):
    """Leaves scalars as text, as `YamlFile` does, so that `True` and `007` are written back as they were typed."""

    @property
    def versioned_resolver(self) -> Any:
        return null_and_merge_only(super().versioned_resolver)


def _with_criterion(text: str, position: int, criterion: str) -> str | None:
    """A suite's text with one test's criterion replaced. None if that has an anchor."""
    yaml = YAML()
    yaml.Resolver = _TextResolver
    yaml.preserve_quotes = True
    yaml.width = sys.maxsize
    yaml.explicit_start = text.startswith("---")
    _, item_indent, dash_indent = load_yaml_guess_indent(text)
    yaml.indent(mapping=dash_indent or item_indent, sequence=item_indent, offset=dash_indent)

    suite = yaml.load(text.replace("\r\n", "\n"))
    test = suite["tests"][position]
    if (anchor := getattr(test["criterion"], "anchor", None)) and anchor.value:
        return None
    test["criterion"] = SingleQuotedScalarString(criterion)
    _keep_gap_before_comment(test, text)
    written = io.StringIO(newline="\r\n" if "\r\n" in text else "\n")
    yaml.dump(suite, written)
    return written.getvalue()


def _keep_gap_before_comment(test: CommentedMap, text: str) -> None:
    """The library keeps a comment's column, so a longer value would leave one space before it."""
    _, _, comment, _ = test.ca.items.get("criterion", [None] * 4)
    if comment and comment.value.startswith("#"):
        before = text.split("\n")[comment.start_mark.line][: comment.column]
        gap = len(before) - len(before.rstrip())
        comment.column, comment.value = 0, " " * (gap - 1) + comment.value
