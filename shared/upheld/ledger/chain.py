"""Links entries by their hashes, and finds the first link that does not hold."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple

import orjson
import rfc8785

FORMAT = 1


class Head(NamedTuple):
    """A chain as of one entry."""

    entries: int
    hash: str


EMPTY = Head(0, "0" * 64)


class Link(NamedTuple):
    """An entry as canonical JSON (RFC 8785), and the SHA-256 that was recorded for it."""

    body: bytes
    hash: str


@dataclass(frozen=True, slots=True)
class Problem:
    """The first thing that is wrong with a ledger."""

    entry: int
    kind: Literal["changed", "removed", "cut_off", "bad_checkpoint"]
    message: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Audit:
    """What verifying a ledger found."""

    ok: bool
    entries: int
    """How many entries, from the first, are soundly linked."""
    hash: str
    """Of the last of those."""
    problem: Problem | None = None


def extend(head: Head, ledger: str, record: Mapping[str, Any]) -> tuple[Link, Head]:
    """The entry that follows `head`, and the head after it."""
    number = head.entries + 1
    frame: dict[str, Any] = {"format": FORMAT, "ledger": ledger, "number": number, "previous": head.hash}
    body = rfc8785.dumps({**record, **frame, "time": datetime.now(UTC).isoformat()})
    link = Link(body, hashlib.sha256(body).hexdigest())
    return link, Head(number, link.hash)


def verify(links: Iterable[Link], known: Iterable[Head] = (), *, after: Head = EMPTY) -> Audit:
    """Check the links that follow `after`, and that the chain passes through each head that is `known`."""
    expected: dict[int, set[str]] = {}
    for entries, hash_ in known:
        expected.setdefault(entries, set()).add(hash_)
    head = before = vouched = after
    for link in links:
        if failure := _check_link(link, head, before):
            return failure
        number = head.entries + 1
        before, head = head, Head(number, link.hash)
        if number in expected:
            if expected[number] != {link.hash}:
                first = vouched.entries + 1
                message = f"The chain was rewritten between entries {first} and {number}: it misses a checkpoint."
                return broken(vouched, Problem(first, "changed", message))
            vouched = head
    if (length := max(expected, default=0)) > head.entries:
        first = head.entries + 1
        return broken(head, Problem(first, "cut_off", f"The ledger was cut off at entry {first} of {length}."))
    return Audit(ok=True, entries=head.entries, hash=head.hash)


def broken(sound: Head, problem: Problem) -> Audit:
    """The audit of a ledger that is sound up to a head."""
    return Audit(ok=False, entries=sound.entries, hash=sound.hash, problem=problem)


def _check_link(link: Link, head: Head, before: Head) -> Audit | None:
    """The failed audit, if this link does not follow `head`. `before` is the head one entry earlier."""
    number = head.entries + 1
    entry = _entry(link)
    if entry is None:
        return broken(head, Problem(number, "changed", f"Entry {number} was changed: it does not match its hash."))
    if entry.get("number") != number:
        return broken(head, Problem(number, "removed", f"Entry {number} was removed or moved."))
    if entry.get("previous") != head.hash:
        # The entry before matches its own hash but is not the one that this entry was chained to.
        first = max(head.entries, 1)
        message = f"Entry {first} was changed and its hash recomputed: the chain breaks at entry {number}."
        return broken(before, Problem(first, "changed", message))
    return None


def _entry(link: Link) -> dict[str, Any] | None:
    if hashlib.sha256(link.body).hexdigest() != link.hash:
        return None
    try:
        entry = orjson.loads(link.body)
    except orjson.JSONDecodeError:
        return None
    return entry if isinstance(entry, dict) else None
