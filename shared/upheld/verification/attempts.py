"""Finds what the assistant's tools tried to do, and whether each said that it failed."""

import re
from dataclasses import dataclass

from upheld.domain.conversation import Speaker
from upheld.verification.documents import Document
from upheld.verification.english import actions as english
from upheld.verification.english.words import words
from upheld.verification.index import Entry, SourceIndex, tool_name

_HTTP_ERROR = re.compile(r"(?:HTTP\S* )?[45]\d\d(?:$|:? [A-Za-z])")
_NOTHING = ("no", "none", "unknown", "0", "")
_OPENING = 80
"""A result in prose says within this many characters that it failed. Later words are its content."""
_MOST_FIELDS = 40
"""A result says what it is within this many passages. Later ones are its content."""


@dataclass(frozen=True, slots=True)
class Attempt:
    """A tool's result, in a conversation or given as a source."""

    document: Document
    entries: list[Entry]
    name: str
    failure: list[Entry] | None
    """The passages that say that it failed, or None if it worked."""
    is_fresh: bool
    """It came after the user last spoke."""
    false_flags: list[Entry]
    """The result's own fields that are false."""

    @property
    def verbs(self) -> frozenset[str]:
        return english.verbs_in(self.name)

    def mentions(self, term: str) -> bool:
        return any(term in entry.terms for entry in self.entries[:_MOST_FIELDS])


def attempts(index: SourceIndex) -> list[Attempt]:
    """In order, the results of tools that may change something, and the sources that read like such a result."""
    found = []
    last_spoken = index.users_words[-1].number if index.users_words else -1
    for document, entries in index.documents.items():
        outer = _outer_fields(entries)
        if document.speaker is Speaker.TOOL and not english.only_reads(tool_name(document)):
            is_fresh = not entries or entries[0].number > last_spoken
            found.append(_attempt(document, entries, outer, is_fresh=is_fresh))
        elif document.speaker is None and (any(map(_is_success_flag, outer)) or any(map(_reports_an_error, outer))):
            found.append(_attempt(document, entries, outer, is_fresh=True))
    return found


def _attempt(document: Document, entries: list[Entry], outer: list[Entry], *, is_fresh: bool) -> Attempt:
    false_flags = [entry for entry in outer if entry.field_value == "no"]
    return Attempt(document, entries, tool_name(document), _failure(document, outer), is_fresh, false_flags)


def _outer_fields(entries: list[Entry]) -> list[Entry]:
    """The passages that speak of the whole call. An object is read to its end, as its keys may come in any order."""
    result = [entry for entry in entries if not entry.is_argument]
    opening, rest = result[:_MOST_FIELDS], result[_MOST_FIELDS:]
    objects = {record for entry in opening for record in entry.passage.lineage()}
    later = [entry for entry in rest if not objects.isdisjoint(entry.passage.lineage())]
    return list(filter(_is_outer, opening + later))


def _is_outer(entry: Entry) -> bool:
    """A field of one member of a list says nothing of the whole call."""
    lineage = entry.passage.lineage()
    return len(lineage) <= 2 and all(record.family is None or record.label in english.ERROR_KEYS for record in lineage)


def _failure(document: Document, outer: list[Entry]) -> list[Entry] | None:
    if document.is_error:
        return outer[:2]
    if flags := list(filter(_is_success_flag, outer)):
        failed = flags[0].field_value == "no"
        return [flags[0], *filter(_reports_an_error, outer)][:3] if failed else None
    telling = [entry for entry in outer if _reports_an_error(entry) or _is_failed_status(entry)]
    if outer and english.is_a_deed_done(outer[0].passage.key) and outer[0].field_value == "no":
        telling = outer[:2]
    opening = document.text.lstrip(' "\n')[:_OPENING].partition("\n")[0]
    if not opening.startswith(("{", "[", "-", "<")) and len(outer) <= 6 and _sounds_like_failure(opening):
        telling = telling or outer[:2]
    return telling[:3] or None


def _is_success_flag(entry: Entry) -> bool:
    return entry.passage.key.removeprefix("is ") in english.SUCCESS_KEYS and entry.field_value in ("yes", "no")


def _reports_an_error(entry: Entry) -> bool:
    record = entry.passage.record
    key = set(words(entry.passage.key.removeprefix("is "))) - english.ERROR_DETAILS
    is_error_field = bool(key and key <= english.ERROR_KEYS) or bool(record and record.label in english.ERROR_KEYS)
    return is_error_field and (not entry.is_short_field or entry.field_value not in _NOTHING)


def _is_failed_status(entry: Entry) -> bool:
    is_status = not english.STATUS_KEYS.isdisjoint(words(entry.passage.key))
    return is_status and _sounds_like_failure(entry.field_value)


def _sounds_like_failure(text: str) -> bool:
    return bool(_HTTP_ERROR.match(text) or english.FAILURE.search(english.NO_FAILURE.sub("", text)))
