"""An index of the passages of an answer's evidence."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from upheld.domain.case import Source
from upheld.domain.conversation import Speaker, Turn
from upheld.domain.pages import page_at
from upheld.domain.result import Evidence
from upheld.verification.documents import Document, documents_of
from upheld.verification.languages import size
from upheld.verification.passages import Passage, Record
from upheld.verification.questions import only_asks
from upheld.verification.search_terms import Query, Searchable, read, read_once
from upheld.verification.values import Value

_HANDLE = "passage number "
_CANDIDATES = 32
_MOST_SCANNED = 2_000
_SHORT_FIELD = 100
_LONGEST_REQUEST = 300
_FOREIGN_SHARE, _FOREIGN_SIZE = 0.2, 600
_TOKEN = re.compile(r"[A-Za-z]{1,12}|\d{1,3}|\S")
_TOKEN_IN_ANY_SCRIPT = re.compile(r"[^\s!-@]{1,12}|\d{1,3}|\S")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|[_.\-/]+")


@dataclass(frozen=True, slots=True, eq=False)
class Entry:
    """A passage with all that search needs."""

    number: int
    first: int
    """The number of its document's first entry."""
    source: Document
    passage: Passage
    values: list[Value]
    terms: Query
    antecedent: "Entry | None"
    """The sentence that its opening pronoun leans on."""
    is_argument: bool
    """It is an argument of the call that its document answers: what was asked for, and not what came of it."""
    handle: str
    """A term that stands for this passage alone. With it, a query asks for one that was found by its meaning."""

    @property
    def speaker(self) -> Speaker | None:
        return self.source.speaker

    @property
    def voice(self) -> Speaker | None:
        """The system or the user. None for the facts that sources and tools give."""
        return None if self.speaker is Speaker.TOOL else self.speaker

    @property
    def is_short_field(self) -> bool:
        """A whole field of a record, and not one sentence of a long one."""
        passage = self.passage
        is_whole = passage.record is not None and passage.text.startswith(passage.key)
        return is_whole and len(passage.text) <= _SHORT_FIELD + len(passage.key)

    @property
    def field_value(self) -> str:
        """What follows a field's key."""
        return self.passage.text.partition(": ")[2]

    @property
    def size(self) -> int:
        """About how many characters of prose it is worth in a premise, where figures cost more."""
        text = self.passage.text
        tokens = (_TOKEN if self.passage.language.is_english else _TOKEN_IN_ANY_SCRIPT).findall(text)
        return max(size(text), 3 * len(tokens)) + 4 * self.passage.structured

    def match(self, query: Query) -> float:
        shared = sum(weight * self.terms[term] for term, weight in query.items() if term in self.terms)
        return shared / (1 + len(self.passage.text) / 600) + query.get(self.handle, 0)

    def cite(self, start: int, end: int) -> Evidence:
        """A stretch of this passage's document, by its offsets in the source or message."""
        start, end = self.source.offset + start, self.source.offset + end
        return Evidence(source_id=self.source.id, start=start, end=end, page=page_at(self.source.page_ends, start))


class SourceIndex:
    """The evidence for one answer. The order of its sources makes no difference to what is found."""

    def __init__(
        self,
        sources: Iterable[Source],
        turns: Iterable[Turn] = (),
        sections: Iterable[Document] = (),
        reader: Callable[[str, str], list[Searchable]] | None = None,
    ) -> None:
        """`sections` are those of a knowledge base. A `reader` can remember texts that are indexed more than once."""
        self._reader = reader
        self.entries: list[Entry] = []
        self.documents: dict[Document, list[Entry]] = {}
        self.fields: defaultdict[tuple[Document, Record], list[Entry]] = defaultdict(list)
        """The entries of each record. Equal texts share their records, so the document is part of the key."""
        self._holders: dict[str, list[int]] = {}
        self._terms_by_document: defaultdict[Document, set[str]] = defaultdict(set)
        self._postings: dict[str, tuple[np.ndarray, np.ndarray]] = {}
        for document in (*sections, *documents_of(sources, turns)):
            self._add(document)

    def __contains__(self, term: str) -> bool:
        return term in self._holders

    @cached_property
    def is_conversation(self) -> bool:
        """Whether there is more to it than sources and a question."""
        speakers = [document.speaker for document in self.documents if document.speaker]
        return len(speakers) > 1 or any(speaker is not Speaker.USER for speaker in speakers)

    @cached_property
    def voices(self) -> set[Speaker | None]:
        return {entries[0].voice for entries in self.documents.values() if entries}

    @cached_property
    def foreign(self) -> set[Document]:
        """The documents that have more in another language than a name or a quotation."""
        return {document for document, entries in self.documents.items() if _is_foreign(entries)}

    def by_rarity(self, query: Query) -> Query:
        """The terms that the evidence has, the common ones weighing less."""
        # Not relative to the size of the index, so that irrelevant sources do not change the ranking.
        return {t: weight / (1 + 0.5 * math.log(len(self._holders[t]))) for t, weight in query.items() if t in self}

    def holders(self, term: str) -> Iterator[Entry]:
        """The passages that have a term, up to a few thousand."""
        return (self.entries[number] for number in self._holders.get(term, ())[:_MOST_SCANNED])

    def candidates(self, query: Query, admits: Callable[[Entry], bool]) -> list[Entry]:
        """The passages worth a closer look, of those that it admits. Of equals, a later turn's comes first."""
        scores = np.zeros(len(self.entries))
        for term, weight in query.items():
            if term.startswith(_HANDLE):
                scores[int(term.removeprefix(_HANDLE))] += weight
                continue
            if term not in self._postings:
                holders = self._holders[term]
                self._postings[term] = np.array(holders), np.array([self.entries[n].terms[term] for n in holders])
            numbers, weights = self._postings[term]
            scores[numbers] += weight * weights
        matching = np.flatnonzero(scores)
        ranked = matching[np.lexsort((-self._recency[matching], -scores[matching]))]
        best = islice(filter(admits, (self.entries[n] for n in ranked)), _CANDIDATES)
        # A long claim has parts that the best passages all miss, so each rare term brings its own.
        rare = [entry for term in query if len(self._holders.get(term, ())) <= 2 for entry in self.holders(term)]
        return list(dict.fromkeys([*best, *filter(admits, rare)]))

    def mentions(self, term: str, beside: Iterable[Entry]) -> bool:
        """Whether a term is in the documents of these passages, or in any turn of the conversation."""
        documents = [*{entry.source for entry in beside}, *self._turns]
        return any(term in self._terms_by_document[document] for document in documents)

    def quoted(self, statement: str, within: Collection[str]) -> Evidence | None:
        """The passage that is this very statement, word for word. Part of a passage could drop its "not"."""
        equal = (entry for entry in self._by_wording[_wording(statement)] if not within or entry.source.id in within)
        return next((entry.cite(entry.passage.start, entry.passage.end) for entry in equal), None)

    @cached_property
    def users_words(self) -> list[Entry]:
        spoken = (entries for document, entries in self.documents.items() if document.speaker is Speaker.USER)
        return [entry for entries in spoken for entry in entries]

    @cached_property
    def questions(self) -> set[Entry]:
        """The user's sentences that only ask, and so are evidence of nothing."""
        own = (entry for entry in self.users_words if not entry.passage.author)
        return {entry for entry in own if only_asks(entry.passage.text, entry.passage.language)}

    @cached_property
    def has_evidence(self) -> bool:
        """False if there is nothing but a short request from the user."""
        said = sum(len(entry.passage.text) for entry in self.users_words)
        return len(self.entries) > len(self.users_words) or said > _LONGEST_REQUEST

    @cached_property
    def _turns(self) -> list[Document]:
        return [document for document in self.documents if document.speaker]

    @cached_property
    def _recency(self) -> np.ndarray:
        return np.array([entry.first if entry.speaker else 0 for entry in self.entries])

    @cached_property
    def _by_wording(self) -> defaultdict[str, list[Entry]]:
        entries = defaultdict(list)
        for entry in self.entries:
            if entry.speaker is not Speaker.USER and not entry.is_argument:
                entries[_wording(entry.passage.text)].append(entry)
        return entries

    def _add(self, document: Document) -> None:
        first = len(self.entries)
        reader = self._reader or (read_once if document.speaker else read)
        title = tool_name(document) or document.title
        passages = reader(document.text, title)
        if document.call and document.call.arguments.strip("{} "):
            repeated = {found.passage.text for found in passages}
            arguments = [
                found for found in reader(document.call.arguments, title) if found.passage.text not in repeated
            ]
            self._add_passages(
                document, first, [found._replace(antecedent=None) for found in arguments], is_argument=True
            )
        self._add_passages(document, first, passages, is_argument=False)
        self.documents[document] = self.entries[first:]

    def _add_passages(self, document: Document, first: int, passages: list[Searchable], *, is_argument: bool) -> None:
        start = len(self.entries)
        for number, (passage, values, found, leans_on) in enumerate(passages, start):
            antecedent = None if leans_on is None else self.entries[start + leans_on]
            entry = Entry(
                number, first, document, passage, values, found, antecedent, is_argument, f"{_HANDLE}{number}"
            )
            self.entries.append(entry)
            if passage.record:
                self.fields[document, passage.record].append(entry)
            self._terms_by_document[document].update(found)
            for term in found:
                self._holders.setdefault(term, []).append(number)


def tool_name(document: Document) -> str:
    """In plain words, the tool that gave this result. Empty for any other document."""
    return _HUMP.sub(" ", document.call.name[:80]).lower().strip() if document.call else ""


def _is_foreign(entries: list[Entry]) -> bool:
    foreign = sum(size(entry.passage.text) for entry in entries if not entry.passage.language.is_english)
    return foreign > 0 and foreign >= min(_FOREIGN_SHARE * sum(len(e.passage.text) for e in entries), _FOREIGN_SIZE)


def _wording(text: str) -> str:
    return text.casefold().strip(" .!。！।")
