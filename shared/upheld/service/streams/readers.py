"""Keeps each open stream's reader in the worker, so that its sources are indexed once."""

import threading
from dataclasses import dataclass
from typing import TYPE_CHECKING
from uuid import UUID

from cachetools import TTLCache

from upheld import text_caches
from upheld.domain.result import Claim
from upheld.queue.steps import Work
from upheld.service.collections.pins import knowledge_for
from upheld.service.verifications.steps import load_case

if TYPE_CHECKING:
    from upheld.verification.checks import AnswerReader, Check


_SOURCE_CHARACTERS = 4_000_000
_SMALLEST = 2_000
_SECONDS = 120


@dataclass(slots=True)
class _Place:
    reader: "AnswerReader"
    size: int
    characters: int = 0
    claims: int = 0


_places: TTLCache[UUID, _Place] = TTLCache(_SOURCE_CHARACTERS, _SECONDS, getsizeof=lambda place: place.size)
_lock = threading.Lock()


def forget() -> None:
    with _lock:
        _places.clear()


text_caches.register(forget)


def read(work: Work, text: str, *, settled: int, final: bool) -> "list[Claim | Check]":
    """The claims of a stream's text after the first `settled`. Any worker gives the same, whatever it read before."""
    from upheld.verification.checks import AnswerReader  # Here, so that only inference workers load the checker.

    with _lock:
        place = _places.pop(work.job.id, None)
    # A reader is ahead if the outcome of its last step was dropped.
    if place is None or place.claims > settled or place.characters > len(text):
        case = load_case(work)
        size = _SMALLEST + sum(map(len, case.texts().values()))
        place = _Place(AnswerReader(case, knowledge_for(work)), min(size, _SOURCE_CHARACTERS))
    items = place.reader.feed(text[place.characters :]) + (place.reader.finish() if final else [])
    new = items[settled - place.claims :]
    if not final:
        place.characters, place.claims = len(text), place.claims + len(items)
        with _lock:
            _places[work.job.id] = place
    return new
