"""One reader for every command and upload that takes rows."""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Generic, TypeVar

from upheld.datasets.csv_rows import csv_rows
from upheld.datasets.fields import ALIASES, SHOWN, known_columns, normalize
from upheld.datasets.json_rows import has_a_row_a_line, json_lines, json_rows
from upheld.datasets.lines import Lines, RowError
from upheld.errors import InputError
from upheld.text_files import NOT_TEXT

T = TypeVar("T")
Parse = Callable[[dict[str, Any]], T]
"""Builds a value from a row's fields under our names, or raises an InputError. `Case.parse` is one."""

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1")


def read_rows(stream: IO[bytes], name: str, parse: Parse[T], members: dict[str, Any] | None = None) -> Iterator[T]:
    """Parse each row of a seekable stream, lazily. The suffix of `name` gives the format, or else the content does.

    Raises an InputError that starts `name:line:` at a malformed row or a repeated id, and one for a file with no rows.
    If the rows are in `{"cases": [...]}`, its other keys are put in `members`.
    """
    with closing(raw_rows(stream, name, members)) as rows:
        yield from parse_rows(rows, name, parse)


def parse_rows(rows: Iterable[tuple[int, Any]], name: str, parse: Parse[T]) -> Iterator[T]:
    """As `read_rows`, for rows that are already in memory, each with its number from 1."""
    line_of_id: dict[str, int] = {}
    last_line = 0
    try:
        for number, (line, row) in enumerate(rows, 1):
            try:
                parsed = parse_row(row, line, parse, line_of_id)
            except InputError as error:
                # JSON that a program wrote may be all on one line.
                raise RowError(line, f"row {number:,}: {error}" if line == last_line else str(error)) from None
            last_line = line
            yield parsed
    except RowError as error:
        raise InputError(f"{name}:{error.line}: {error}") from None
    if not last_line:
        raise InputError(f"{name}: the dataset is empty.")


def parse_row(row: Any, line: int, parse: Parse[T], line_of_id: dict[str, int]) -> T:
    """One of the `raw_rows`. Raises an InputError that does not yet name the place. Its id joins `line_of_id`."""
    if isinstance(row, RowError):
        raise row
    if not isinstance(row, dict):
        raise InputError('a row must be an object such as {"sources": [...], "answer": "..."}.')
    fields = normalize(row)
    try:
        parsed = parse(fields)
    except InputError as error:
        raise InputError(_in_columns(str(error), row)) from None
    if "id" in fields:
        key = str(fields["id"])
        if key in line_of_id:
            raise InputError(f"duplicate id {key[:80]!r}, first used on line {line_of_id[key]}.")
        line_of_id[key] = line
    return parsed


@dataclass(frozen=True)
class Dataset(Generic[T]):
    """An open file that can be read many times, one pass at a time, without being held in memory."""

    stream: IO[bytes]
    name: str
    parse: Parse[T]

    def __iter__(self) -> Iterator[T]:
        return read_rows(self.stream, self.name, self.parse)

    @property
    def size(self) -> int:
        """In bytes, as stored. Ask between passes."""
        return self.stream.seek(0, os.SEEK_END)

    def check(self) -> int:
        """Read every row and count them. Call it before slow work, so that a bad last row is found at once."""
        return sum(1 for _ in self)


@contextmanager
def open_dataset(path: str | Path, parse: Parse[T]) -> Iterator[Dataset[T]]:
    """Open a file, or standard input for `-`. A pipe is read to its end first, into a temporary file."""
    with open_seekable(path) as (stream, name):
        yield Dataset(stream, name, parse)


@contextmanager
def open_seekable(path: str | Path) -> Iterator[tuple[IO[bytes], str]]:
    """The stream that `open_dataset` reads, and its name."""
    piped = str(path) == "-"
    with ExitStack() as stack:
        try:
            stream: IO[bytes] = sys.stdin.buffer if piped else stack.enter_context(Path(path).open("rb"))
            if piped or not stream.seekable():
                pipe, stream = stream, stack.enter_context(tempfile.TemporaryFile())
                shutil.copyfileobj(pipe, stream)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}.") from None
        yield stream, "<stdin>" if piped else str(path)


def raw_rows(
    stream: IO[bytes],
    name: str,
    members: dict[str, Any] | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    past_broken_lines: bool = False,
) -> Generator[tuple[int, Any]]:
    """Each row as the file has it, with its line. A row that cannot be read may be given as a RowError.

    `columns` are further ones for a table to keep, as `csv_rows` takes them.
    """
    stream.seek(0)
    if (opening := stream.read(4)) in _WORKBOOKS:
        raise InputError(f"{name}: workbooks, archives and Parquet are not read. Save it as CSV or JSON Lines.")
    if opening == b"%PDF":
        raise InputError(f"{name}: this is a PDF, and not a file of answers. A document goes after --source.")
    with closing(Lines(stream)) as lines:
        first = next(filter(None, map(str.strip, iter(lambda: lines.read(1024), ""))), "")
        lines.rewind()
        if "\0" in first:
            raise RowError(1, NOT_TEXT)
        suffix = Path(name.lower().removesuffix(".gz")).suffix
        is_json = suffix in (".json", ".jsonl", ".ndjson") or (first[:1] in "{[" and suffix not in (".csv", ".tsv"))
        if first and not is_json:
            yield from csv_rows(lines, columns or {})
        elif past_broken_lines and has_a_row_a_line(lines):
            yield from json_lines(lines)
        else:
            yield from json_rows(lines, members)


def _in_columns(problem: str, row: dict[str, Any]) -> str:
    """Say a problem with one of our fields in terms of the file's own columns."""
    field = problem.partition(":")[0].partition(".")[0]
    if field not in ALIASES:
        return problem
    column = {ours: theirs for theirs, ours in known_columns(tuple(row))}.get(field)
    if column is None and not problem.startswith(f"{field}: Field required"):
        return problem  # The field was nested, or gathered from others.
    if column is None:
        found = ", ".join(repr(str(key)[:40]) for key in list(row)[:SHOWN])
        return f"no {field} among the columns [{found}]. Name one of them {' or '.join(ALIASES[field][:3])}."
    return f"column {column!r} is empty." if row[column] is None else f"column {column!r}: {problem}"
