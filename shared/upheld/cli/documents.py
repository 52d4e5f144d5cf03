"""The documents that `--source` names."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from upheld.cli.progress import progress
from upheld.errors import InputError

if TYPE_CHECKING:
    from upheld import KnowledgeBase, Source
    from upheld.documents import Folder

_MOST_OWN_SOURCES = 20


def read_named(paths: Sequence[Path], *, without: Iterable[Path | None] = (), keep_going: bool = False) -> "Folder":
    """Read files and folders, and say on standard error what was left out."""
    from upheld.documents import read_folder

    with progress("Reading documents", None) as advance:
        folder = read_folder(paths, without=list(filter(None, without)), advance=advance)
    if folder.problems and not (keep_going and folder.sources):
        warn([*folder.notes, *folder.problems[:-1]])
        raise InputError(folder.problems[-1])
    warn([*folder.notes, *folder.problems])
    return folder


def for_one_answer(paths: Sequence[Path], found: "Folder") -> tuple[list["Source"], "KnowledgeBase | None"]:
    """A few files are the answer's own sources, which it may cite by number. A folder or many files are searched."""
    from upheld import KnowledgeBase

    if len(paths) <= _MOST_OWN_SOURCES and not any(path.is_dir() for path in paths):
        return found.sources, None
    return [], KnowledgeBase(found.sources)


def warn(messages: Iterable[str]) -> None:
    from upheld.rendering.printable import one_line

    for message in messages:
        print(one_line(message), file=sys.stderr)
