"""Reads the answers in a log, where a row may hold many or none, and some rows may be bad."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from typing import IO, Any

from upheld.datasets.lines import RowError
from upheld.datasets.paths import Paths
from upheld.datasets.reader import parse_row, raw_rows
from upheld.datasets.tracing import is_another_step
from upheld.domain.case import Case
from upheld.domain.conversation import Speaker, message_id, speaker_of
from upheld.errors import InputError
from upheld.traces import Span, is_otlp, model_call, spans_from_json

_LISTED = 1_000


@dataclass(slots=True)
class Survey:
    """What a first pass through a log found."""

    answers: int = 0
    bad_rows: int = 0
    problems: list[str] = field(default_factory=list)
    """Those of the first thousand bad rows, each with its place."""


@dataclass(frozen=True)
class Log:
    """A seekable stream of rows, or of OpenTelemetry traces. It can be read many times, one pass at a time."""

    stream: IO[bytes]
    name: str
    paths: Paths = field(default_factory=lambda: Paths({}))
    needs_sources: bool = True
    """False if there are documents to check against, so that a row may have no sources of its own."""
    every_turn: bool = False
    """Each reply of a conversation is an answer, and not only the last."""
    keep_going: bool = False
    """A bad row is left out, and `survey` lists it. Otherwise it raises an InputError."""

    def __iter__(self) -> Iterator[Case]:
        return (found for found in self._read() if isinstance(found, Case))

    def survey(self) -> Survey:
        """Read every row. Call it before slow work, so that a bad last row is found at once."""
        survey = Survey()
        for found in self._read():
            if isinstance(found, Case):
                survey.answers += 1
            else:
                survey.bad_rows += 1
                survey.problems += [found] * (survey.bad_rows <= _LISTED)
        if missing := self.paths.never_found:
            raise InputError(f"{self.name}: no row has anything at --field {missing[0]}.")
        if not survey.answers and not survey.bad_rows:
            raise InputError(f"{self.name}: the dataset is empty. It has no reply of a model.")
        return survey

    def _read(self) -> Iterator[Case | str]:
        """Each answer, or what is wrong with a row."""
        for found in self._cases_and_errors():
            if isinstance(found, Case):
                yield found
            elif self.keep_going:
                yield f"{self.name}:{found.line}: {found}"
            else:
                raise InputError(f"{self.name}:{found.line}: {found}")

    def _cases_and_errors(self) -> Iterator[Case | RowError]:
        line_of_id: dict[str, int] = {}
        last_line = 0
        rows = raw_rows(self.stream, self.name, columns=self.paths.columns, past_broken_lines=self.keep_going)
        try:
            with closing(rows):
                for number, (line, row) in enumerate(rows, 1):
                    try:
                        yield from self._in_row(row, number, line, line_of_id)
                    except InputError as error:
                        # JSON that a program wrote may be all on one line.
                        yield RowError(line, f"row {number:,}: {error}" if line == last_line else str(error))
                    last_line = line
        except RowError as error:
            yield RowError(error.line, f"{error} Nothing after it was read.") if self.keep_going else error

    def _in_row(self, row: Any, number: int, line: int, line_of_id: dict[str, int]) -> Iterator[Case | RowError]:
        if is_otlp(row):
            yield from filter(None, (_in_span(span, line) for span in spans_from_json(row)))
        elif not isinstance(row, dict) or not is_another_step(row):
            row = self.paths.applied(row) if isinstance(row, dict) else row
            yield from parse_row(row, line, partial(self._cases, number), line_of_id)

    def _cases(self, number: int, fields: dict[str, Any]) -> list[Case]:
        if not self.needs_sources:
            fields = {"sources": (), **fields}
        if not self.every_turn or not (fields.get("messages") or fields.get("history")):
            return [Case.parse(fields)]
        is_answered = "answer" in fields or not fields.get("messages")
        whole = Case.parse(fields if is_answered else {**fields, "answer": ""})
        name = whole.id or f"row {number}"
        last = [whole.model_copy(update={"id": f"{name}, {message_id(len(whole.conversation))}"})]
        return [*_replies(whole, name), *(last if is_answered else ())]


def _replies(whole: Case, name: str) -> Iterator[Case]:
    """Each reply in a conversation that has text, beside what came before it."""
    messages = whole.conversation
    for position, message in enumerate(messages):
        answer = "\n".join(text for _, text in message.own_words())
        if speaker_of(message) is Speaker.ASSISTANT and answer.strip():
            earlier = (*messages[:position], *([message.results_only()] if message.tool_results else ()))
            turn = {"id": f"{name}, {message_id(position)}", "messages": earlier, "answer": answer}
            yield whole.model_copy(update={"question": None, "history": (), **turn})


def _in_span(span: Span, line: int) -> Case | RowError | None:
    try:
        call = model_call(span)
    except InputError as error:
        return RowError(line, str(error))
    return call.case if call else None
