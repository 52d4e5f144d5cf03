"""Ranking metrics, defined as trec_eval defines them."""

import math
from collections.abc import Iterable, Mapping, Sequence

from upheld.domain.source import document_id
from upheld.evaluation.example import Example
from upheld.evaluation.metrics import Measure


def ranking_of(example: Example) -> Sequence[str] | str:
    """What was retrieved, best first, or the reason why that cannot be graded."""
    notes = example.annotations
    if not notes.relevant_ids or max(notes.relevant_ids.values()) <= 0:
        return "no relevant ids"
    if example.error:
        return example.error
    if notes.ranked_ids is not None:
        return notes.ranked_ids
    if example.numbered:
        return "no ranked ids"
    ids = dict.fromkeys(source.id for source in example.case.sources)
    return [name if name in notes.relevant_ids else document_id(name, ids) for name in ids]


def grade_ranking(ranked: Sequence[str], grades: Mapping[str, float], k: Iterable[int]) -> dict[str, Measure]:
    """MRR, recall and nDCG, given some grade above 0. A repeated id counts once, at its first place."""
    grades = {_plain(name): grades[name] for name in sorted(grades, key=grades.__getitem__)}
    gains = [max(grades.get(found, 0), 0) for found in dict.fromkeys(map(_plain, ranked))]
    ideal = sorted((grade for grade in grades.values() if grade > 0), reverse=True)
    measures: dict[str, Measure] = {"mrr": next((1 / rank for rank, gain in enumerate(gains, 1) if gain), 0.0)}
    for cutoff in k:
        measures[f"recall@{cutoff}"] = sum(map(bool, gains[:cutoff])) / len(ideal)
        measures[f"ndcg@{cutoff}"] = min(1.0, _discounted(gains[:cutoff]) / _discounted(ideal[:cutoff]))
    return measures


def _plain(name: str) -> str:
    """pandas writes the id 12 as 12.0 in a column that has a blank."""
    return name[:-2] if name.endswith(".0") and name[:-2].isdigit() else name


def _discounted(gains: Sequence[float]) -> float:
    return sum(gain / math.log2(rank + 1) for rank, gain in enumerate(gains, 1))
