"""The answers that `upheld verify` is given, and the documents to check them against."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from upheld.cli.documents import for_one_answer, read_named, warn
from upheld.errors import InputError

if TYPE_CHECKING:
    from upheld import Case, KnowledgeBase


class Answers(NamedTuple):
    """All of them have been found valid."""

    cases: Iterable["Case"]
    total: int
    knowledge: "KnowledgeBase | None"
    problems: Sequence[str]
    """The bad rows and documents that `--keep-going` went past."""
    notes: Sequence[str]
    """What else was left out of the documents."""


@contextmanager
def one_answer(
    answer: str, question: str | None, paths: list[Path], page: Path | None, *, keep_going: bool
) -> Iterator[Answers]:
    from upheld import Case

    if not paths:
        raise InputError("--answer needs at least one --source FILE to be checked against.")
    found = read_named(paths, without=[page], keep_going=keep_going)
    sources, knowledge = for_one_answer(paths, found)
    case = Case.parse({"answer": answer, "question": question, "sources": sources})
    yield Answers([case], 1, knowledge, found.problems, found.notes)


@contextmanager
def logged_answers(
    files: list[Path], paths: list[Path], page: Path | None, *, fields: list[str], every_turn: bool, keep_going: bool
) -> Iterator[Answers]:
    """The first of `files` has the answers. With documents, the others are more of those, as a shell's `*` gives."""
    from upheld import KnowledgeBase
    from upheld.datasets.logs import Log
    from upheld.datasets.paths import Paths
    from upheld.datasets.reader import open_seekable

    if (len(files) > 1 and not paths) or (not files and sys.stdin.isatty()):
        raise InputError("Give one file of cases, or --answer TEXT with --source FILE.")
    with open_seekable(files[0] if files else "-") as (stream, name):
        log = Log(stream, name, Paths.parse(fields), not paths, every_turn, keep_going)
        survey = log.survey()
        unlisted = survey.bad_rows - len(survey.problems)
        problems = survey.problems + [f"{name}: {unlisted:,} more rows are bad."] * bool(unlisted)
        warn(problems)
        # A log or an earlier page in the folder would bear out every answer that it holds.
        found = read_named(paths + files[1:], without=[*files[:1], page], keep_going=keep_going)
        knowledge = KnowledgeBase(found.sources) if paths else None
        yield Answers(log, survey.answers, knowledge, problems + found.problems, found.notes)
