"""Groups the samples of one question by meaning. The groups do not depend on the order of the samples."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from typing import Protocol

from upheld.consistency.samples import Sample, best_spellings, read_sample


class Likeness(Protocol):
    """A way to tell whether samples mean the same."""

    def alike(self, sample: Sample, others: Sequence[Sample]) -> list[bool]:
        """For each of the others, whether it means what `sample` does."""


def cluster(texts: Sequence[str], likeness: Likeness, question: str | None = None) -> list[int]:
    """The cluster of each text, numbered from 0, the largest first. All refusals are one cluster."""
    return cluster_samples(read_samples(texts, question), likeness)


def read_samples(texts: Sequence[str], question: str | None = None) -> list[Sample]:
    """Each text as a sample. Equal texts are read once."""
    read = {text: read_sample(text, question) for text in set(texts)}
    return [read[text] for text in texts]


def cluster_samples(samples: Sequence[Sample], likeness: Likeness) -> list[int]:
    """As `cluster`, for samples that are already read."""
    answers = [sample for sample in samples if sample.wording and not sample.refuses]
    groups: list[Sequence[str | None]] = [*_group_wordings(answers, likeness)]
    # Refusals, which have the key None, are one group whatever their words. So are blank samples.
    keys = [None if sample.refuses else sample.wording for sample in samples]
    counts = Counter(keys)
    groups += [[key] for key in (None, "") if key in counts]
    groups.sort(key=lambda group: -sum(counts[key] for key in group))
    numbers = {key: number for number, group in enumerate(groups) for key in group}
    return [numbers[key] for key in keys]


def _group_wordings(samples: Sequence[Sample], likeness: Likeness) -> Iterator[list[str]]:
    """The commonest wording that is left leads a group, and is compared once with each other wording that is left."""
    counts = Counter(sample.wording for sample in samples)
    spellings = best_spellings(samples)
    left = sorted(counts, key=lambda wording: (-counts[wording], len(wording), wording))
    while left:
        leader, *rest = left
        alike = likeness.alike(spellings[leader], [spellings[wording] for wording in rest])
        yield [leader, *compress(rest, alike)]
        left = [wording for wording, same in zip(rest, alike, strict=True) if not same]


def entropy(labels: Iterable[object]) -> float:
    """The entropy, in bits, of the shares of the labels."""
    counts = Counter(labels)
    return math.fsum(count / counts.total() * math.log2(counts.total() / count) for count in counts.values())
