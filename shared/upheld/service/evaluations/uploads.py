"""Checks a submitted dataset row by row, and cuts it into chunks without holding it in memory."""

import hashlib
import tempfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from typing import IO, Any
from uuid import UUID

import orjson
from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from upheld.datasets import read_rows
from upheld.datasets.lines import unpacked_size
from upheld.evaluation.example import Example
from upheld.server import strict_json
from upheld.server.settings import ServerSettings
from upheld.service.evaluations.tables import Chunk
from upheld.service.verifications.sizes import evidence_characters

# A chunk is the least that a worker takes: about ten seconds of a core for the checker.
_CASES_PER_CHUNK = 25
_BYTES_PER_CHUNK = 256 << 10
_CHUNKS_PER_INSERT = 50


class Upload:
    """The rows of a dataset that is within the limits."""

    def __init__(self, settings: ServerSettings, spool: IO[bytes]) -> None:
        self._settings, self._spool = settings, spool
        self._tags: set[str] = set()
        self._open: list[bytes] = []
        self._open_bytes = 0
        self.chunks: list[tuple[int, int]] = []
        """The position of each one's first case, and its size in the spool."""
        self.members: dict[str, Any] = {}
        """The keys beside `cases`, if the rows came in such an object."""
        self.total = 0
        self.calls = 0
        """What an LLM judge would be asked, leaving out citations and retries."""
        self.digest = hashlib.sha256()

    def parse(self, fields: Mapping[str, Any]) -> Example:
        # One source too many is enough for `add` to refuse the row, and a million would take seconds to validate.
        if isinstance(sources := fields.get("sources"), list):
            fields = {**fields, "sources": sources[: self._settings.max_sources + 1]}
        return Example.parse(fields)

    def add(self, example: Example) -> None:
        self.total += 1
        fields = example.fields()
        self._check(example, evidence_characters(fields))
        line = orjson.dumps(fields)
        if b"\\u0000" in line:
            strict_json.parse(line, f"Case {self.total:,}", max_depth=self._settings.max_json_depth)
        self.digest.update(line)
        self._open.append(line)
        self._open_bytes += len(line)
        if len(self._open) == _CASES_PER_CHUNK or self._open_bytes >= _BYTES_PER_CHUNK:
            self.end_chunk()

    def end_chunk(self) -> None:
        if self._open:
            size = self._spool.write(zlib.compress(b"\n".join(self._open), 1))
            self.chunks.append((self.total - len(self._open) + 1, size))
            self._open, self._open_bytes = [], 0

    def store(self, db: Session, dataset_id: UUID, job_id: UUID) -> None:
        self._spool.seek(0)
        rows = (
            {"dataset_id": dataset_id, "job_id": job_id, "number": n, "first": first, "rows": self._spool.read(size)}
            for n, (first, size) in enumerate(self.chunks)
        )
        while some := list(islice(rows, _CHUNKS_PER_INSERT)):
            db.execute(insert(Chunk), some)

    def _check(self, example: Example, characters: int) -> None:
        check, case, notes = self._settings.check_limit, example.case, example.annotations
        check("max_evaluation_cases", self.total, "The dataset has at least {} cases")
        self._tags.update(notes.tags)
        check("max_evaluation_tags", len(self._tags), "The dataset has at least {} tags")
        place, judged = f"Case {self.total:,} has", [case.answer, *notes.expected_claims, *notes.reference]
        check("max_answer_characters", sum(map(len, judged)), place + " {} characters of answers and expected claims")
        check("max_sources", len(case.sources), place + " at least {} sources")
        check("max_messages", len(case.messages or case.history), place + " {} messages")
        check("max_source_characters", characters, place + " {} characters of sources and messages")
        self.calls += example.sourced * (sum(map(bool, judged)) + bool(case.asked))


@contextmanager
def read_upload(settings: ServerSettings, stream: IO[bytes], name: str) -> Iterator[Upload]:
    """Read any format that the command line reads. Raises an InputError at the first bad row or passed limit."""
    size, lines = unpacked_size(stream, up_to=settings.max_evaluation_bytes)
    settings.check_limit("max_evaluation_bytes", size, "The file unpacks to at least {} bytes")
    settings.check_limit("max_evaluation_lines", lines, "The file has {} lines")
    with tempfile.TemporaryFile() as spool:
        upload = Upload(settings, spool)
        for example in read_rows(stream, name, upload.parse, upload.members):
            upload.add(example)
        upload.end_chunk()
        yield upload


def stored_rows(db: Session, dataset_id: UUID, first_chunk: int, end_chunk: int) -> list[tuple[int, bytes]]:
    """The rows of these chunks as JSON, each with its position."""
    query = select(Chunk).where(Chunk.dataset_id == dataset_id, Chunk.number >= first_chunk, Chunk.number < end_chunk)
    return [
        row
        for chunk in db.scalars(query.order_by(Chunk.number))
        for row in enumerate(zlib.decompress(chunk.rows).split(b"\n"), chunk.first)
    ]
