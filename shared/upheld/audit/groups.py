"""Groups failed claims by what they say."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from cachetools import LRUCache

from upheld.audit.failures import Failure
from upheld.domain.result import Label
from upheld.inference.embeddings import Embedder, Vectors
from upheld.rendering.view import Quote

_ALIKE = 0.72
"""The cosine from which two claims of one kind say the same."""
_ALIKE_IN_VALUE = 0.6
"""The same for two that state the same wrong value."""
_ALIKE_IN_ALL = 0.35
"""The same for two whose one wrong value is contradicted by one passage, which leaves little room for doubt."""
_MOST_GROUPS = 4_000
_MOST_WORDINGS = 20
_EXAMPLES = 5


def nearest(
    failure: Failure, vector: Vectors, vectors: Sequence[Vectors], passages: Sequence[int | None]
) -> int | None:
    """The position of the group that a failure belongs in, among those of its kind. None if it starts its own."""
    cosines = np.reshape(vectors, (-1, len(vector))) @ vector
    for place in np.argsort(-cosines)[: np.count_nonzero(cosines >= _ALIKE_IN_ALL)]:
        same_passage = failure.passage is not None and failure.passage == passages[place]
        if cosines[place] >= _least_cosine(has_values=bool(failure.values), same_passage=same_passage):
            return int(place)
    return None


def _least_cosine(*, has_values: bool, same_passage: bool) -> float:
    """How alike two failures of one kind must sound to be one group."""
    if has_values:
        return _ALIKE_IN_ALL if same_passage else _ALIKE_IN_VALUE
    return _ALIKE_IN_VALUE if same_passage else _ALIKE


@dataclass(slots=True, eq=False)
class Group:
    """Failed claims that say the same. The first stands for them all."""

    label: Label
    quote: Quote | None
    passage: int | None
    vector: Vectors
    answers: int = 0
    claims: int = 0
    examples: list[tuple[int, str]] = field(default_factory=list)
    """The numbers and names of its first answers."""
    _wordings: Counter[str] = field(default_factory=Counter)
    _latest: int = 0

    @property
    def wordings(self) -> list[str]:
        """The commonest few."""
        return [wording for wording, _ in self._wordings.most_common(3)]

    def add(self, wording: str, number: int, name: str) -> None:
        self.claims += 1
        if wording in self._wordings or len(self._wordings) < _MOST_WORDINGS:
            self._wordings[wording] += 1
        if number != self._latest:
            self.answers, self._latest = self.answers + 1, number
            self.examples += [(number, name)] * (len(self.examples) < _EXAMPLES)


class Groups:
    """Takes failures in the order of their answers. It keeps a few thousand groups, and forgets the rarest."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._by_kind: defaultdict[str, list[Group]] = defaultdict(list)
        self._vectors: LRUCache[str, Vectors] = LRUCache(1_024)
        self._size = 0
        self.claims: Counter[Label] = Counter()

    def add(self, failure: Failure, number: int, name: str) -> None:
        """`number` counts the answers from 1."""
        if failure.wording not in self._vectors:
            self._vectors[failure.wording] = self._embedder.embed([failure.wording])[0]
        vector = self._vectors[failure.wording]
        alike = self._by_kind[failure.kind]
        place = nearest(failure, vector, [each.vector for each in alike], [each.passage for each in alike])
        if place is not None:
            group = alike[place]
        else:
            if self._size == _MOST_GROUPS:
                self._forget_the_rarest()
            self._by_kind[failure.kind].append(group := Group(failure.label, failure.quote, failure.passage, vector))
            self._size += 1
        group.add(failure.wording, number, name)
        self.claims[failure.label] += 1

    def commonest(self, label: Label | None = None) -> list[Group]:
        found = (group for groups in self._by_kind.values() for group in groups if label in (None, group.label))
        return sorted(found, key=lambda group: (-group.answers, group.examples[0]))

    def _forget_the_rarest(self) -> None:
        kept = set(self.commonest()[: _MOST_GROUPS // 2])
        left = {kind: [group for group in groups if group in kept] for kind, groups in self._by_kind.items()}
        self._by_kind = defaultdict(list, {kind: groups for kind, groups in left.items() if groups})
        self._size = len(kept)
