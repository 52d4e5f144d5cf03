"""Finds the documents in files and folders, and reads each into a source."""

import os
import warnings
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from upheld.documents.extracted import MOST_BYTES
from upheld.documents.reader import CONVERTED, PLAIN, DocumentReader
from upheld.domain.case import Source
from upheld.errors import InputError, as_input_error

MOST_FILES = 20_000
MOST_CHARACTERS = 100_000_000
_NAMED = 5
"""How many files or pages a message lists."""


@dataclass(slots=True)
class Folder:
    """What was found under some paths."""

    sources: list[Source] = field(default_factory=list)
    """A file in a folder has its path within it as its id. Any other has its name, or its path if two share one."""
    problems: list[str] = field(default_factory=list)
    """For each document that could not be read, a message that names it."""
    notes: list[str] = field(default_factory=list)
    """What else was left out: files of other kinds, and the scanned pages of a PDF that has text too."""


def read_documents(*paths: str | Path) -> list[Source]:
    """The documents in these files and folders. Raises an InputError if one cannot be read, and warns of the rest."""
    folder = read_folder(map(Path, paths))
    if folder.problems:
        raise InputError("\n".join(folder.problems))
    for note in folder.notes:
        warnings.warn(note, stacklevel=2)
    return folder.sources


def read_folder(
    paths: Iterable[Path], *, without: Collection[Path] = (), advance: Callable[[int], None] = lambda _: None
) -> Folder:
    """As `read_documents`, but it goes on past a bad document. `without` names files of the folders to leave out."""
    folder, size = Folder(), 0
    files = list(_files(paths, {path.resolve() for path in without}, folder))
    if len(files) > MOST_FILES:
        raise InputError(f"There are {len(files):,} documents, and the limit is {MOST_FILES:,}.")
    uses = Counter(name for name, _ in set(files))
    with DocumentReader() as reader:
        for name, path in files:
            try:
                folder.sources.append(_source(reader, name if uses[name] == 1 else str(path), path, folder.notes))
                size += len(folder.sources[-1].text)
            except InputError as error:
                folder.problems.append(str(error))
            if size > MOST_CHARACTERS:
                raise InputError(f"The documents have more than {MOST_CHARACTERS:,} characters in all.")
            advance(1)
    return folder


def scanned_note(name: str, pages: Collection[int]) -> str:
    return f"{name}: these pages are pictures with no text, and were not read: {_some(map(str, pages))}."


def _source(reader: DocumentReader, source_id: str, path: Path, notes: list[str]) -> Source:
    try:
        with path.open("rb") as file:
            text, scanned = reader.read(str(path), file.read(MOST_BYTES + 1))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    if scanned:
        notes.append(scanned_note(str(path), scanned))
    with as_input_error(str(path)):
        return Source(id=source_id, text=text)


def _files(paths: Iterable[Path], without: set[Path], folder: Folder) -> Iterator[tuple[str, Path]]:
    for path in paths:
        if not path.is_dir():
            yield path.name, path
            continue
        found = [file for file in _walk(path, folder) if file.resolve() not in without]
        read = [file for file in found if file.suffix.lower() in (*CONVERTED, *PLAIN) and not file.is_fifo()]
        if not read:
            raise InputError(f"{path}: this folder has no PDF, .docx, HTML, Markdown or text file.")
        if others := sorted(set(found) - set(read)):
            names = _some(str(file.relative_to(path)) for file in others)
            folder.notes.append(f"{path}: files of other kinds were not read: {names}.")
        yield from ((file.relative_to(path).as_posix(), file) for file in read)


def _walk(top: Path, folder: Folder) -> Iterator[Path]:
    """In order of name, without hidden files and Word's lock files. A link to a folder is followed once."""
    seen = set()
    for parent, folders, names in os.walk(
        top, onerror=lambda error: folder.problems.append(f"{error.filename}: {error.strerror}."), followlinks=True
    ):
        if (real := Path(parent).resolve()) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith((".", "~$")))


def _some(names: Iterable[str]) -> str:
    listed = list(names)
    return ", ".join(listed[:_NAMED]) + (f" and {len(listed) - _NAMED:,} more" if len(listed) > _NAMED else "")
