"""The accuracy metrics of a checker on labelled answers, with intervals from a bootstrap over groups."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from benchmark.labelled import Row, answer_of, overlaps
from upheld import Case, Decision, Label, Result

_UNIT = re.compile(r"\S(?:[^\n]*?(?:[.!?](?=\s)|(?=\n)|\Z))")
_MOST_EVIDENCE = 600


class Outcome(NamedTuple):
    """How one answer fared. The counts of units are zero where a set has no spans."""

    unfaithful: bool
    caught: bool
    risk: float
    blocked: bool = False
    units_found: int = 0
    units_wrongly_caught: int = 0
    units_missed: int = 0
    evidence_right: float = np.nan
    found: float = np.nan
    """Whether a claim that did not pass overlaps the fault. NaN where no fault is marked."""


def outcome(row: Row, result: Result) -> Outcome:
    caught = [{"start": claim.start, "end": claim.end} for claim in result.claims if not claim.label.passes]
    units = [unit.span() for unit in _UNIT.finditer(answer_of(row)) if len(unit[0].split()) >= 3]
    marks = [(overlaps(row["spans"], *u), overlaps(caught, *u)) for u in units if row["spans"] is not None]
    return Outcome(
        row["hallucinated"],
        result.decision is not Decision.ALLOWED,
        result.risk,
        result.decision is Decision.BLOCKED,
        *(marks.count(mark) for mark in ((True, True), (False, True), (True, False))),
        _cites_evidence(row, result) if row.get("evidence_text") else np.nan,
        _finds_the_fault(row, result) if row["spans"] else np.nan,
    )


def _finds_the_fault(row: Row, result: Result) -> bool:
    faulty = (claim for claim in result.claims if claim.label in (Label.CONTRADICTED, Label.UNSUPPORTED))
    return result.decision is not Decision.ALLOWED and any(overlaps(row["spans"], c.start, c.end) for c in faulty)


def _cites_evidence(row: Row, result: Result) -> bool:
    """Whether the faulty claim, or any claim of a faithful answer, cites all of the deciding passage."""
    texts = Case.parse(row).texts()
    claims = [claim for claim in result.claims if not row["spans"] or overlaps(row["spans"], claim.start, claim.end)]
    cited = ([texts[e.source_id][e.start : e.end] for e in claim.evidence] for claim in claims)
    return any(sum(map(len, c)) <= _MOST_EVIDENCE and any(row["evidence_text"] in text for text in c) for c in cited)


def measure(outcomes: Sequence[Outcome] | np.ndarray) -> dict[str, float]:
    """Every metric, NaN where the rows cannot give it."""
    columns = np.asarray(outcomes, dtype=float).T
    bad, caught, risk, blocked, found, wrong, missed, evidence, located = columns
    good, bins = 1 - bad, np.minimum(risk * 10, 9).astype(int)
    with np.errstate(invalid="ignore", divide="ignore"):
        recall, alarms = (bad * caught).sum() / bad.sum(), (good * caught).sum() / good.sum()
        ordered = np.sort(risk[good > 0])
        below = np.searchsorted(ordered, risk[bad > 0]) + np.searchsorted(ordered, risk[bad > 0], side="right")
        return {
            "F1": 2 * (bad * caught).sum() / (bad.sum() + caught.sum()),
            "balanced accuracy": (recall + 1 - alarms) / 2,
            "recall": recall,
            "faults found": np.nansum(located) / (~np.isnan(located)).sum(),
            "faults blocked": (bad * blocked).sum() / bad.sum(),
            "false alarms": alarms,
            "false blocks": (good * blocked).sum() / good.sum(),
            "AUROC": below.sum() / (2 * bad.sum() * good.sum()),
            "claim F1": 2 * found.sum() / (2 * found + wrong + missed).sum(),
            "evidence right": np.nansum(evidence) / (~np.isnan(evidence)).sum(),
            "calibration error": np.abs(np.bincount(bins, risk - bad)).sum() / len(risk),
        }


def intervals(outcomes: Sequence[Outcome], groups: Sequence[str], draws: int = 500) -> dict[str, tuple[float, float]]:
    """The 95% interval of each metric that the rows can give."""
    members = defaultdict(list)
    for number, group in enumerate(groups):
        members[group].append(number)
    blocks, table, rng = list(members.values()), np.asarray(outcomes, dtype=float), np.random.default_rng(0)
    resampled = (np.concatenate([blocks[n] for n in rng.integers(len(blocks), size=len(blocks))]) for _ in range(draws))
    samples = [measure(table[rows]) for rows in resampled]
    given = [name for name, value in measure(table).items() if not np.isnan(value)]
    return {name: tuple(np.nanpercentile([sample[name] for sample in samples], [2.5, 97.5])) for name in given}
