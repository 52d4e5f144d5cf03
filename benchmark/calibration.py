"""Fits `block_at` on half of dev/ragtruth to a 5% false-block budget, and tries it on the other half.

The halves share no group. The best threshold is the lowest that keeps the budget on the second half, chosen with its
labels in view. One split is a matter of luck, so the first is followed by a summary of many.

A file of results, as `upheld verify --json` prints them, saves running the model. If it is missing it is written.
"""

import json
import math
import random
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple

from benchmark.labelled import read_rows
from upheld import Case, Policy, Result, Verifier
from upheld.thresholds.budgets import Budgets
from upheld.thresholds.files import saved_results
from upheld.thresholds.fitting import Labelled, block_score, fit

BUDGET, LEAST_OF_BEST, SPLITS = 0.05, 0.8, 200
POLICIES = (Policy(), Policy(block_on=("contradicted",)))


class Trial(NamedTuple):
    block_at: float
    false_blocks: float
    blocked: int
    """Unfaithful answers, as are the next two."""
    best: int
    unfaithful: int

    @property
    def of_best(self) -> float:
        return self.blocked / self.best if self.best else 1

    @property
    def met(self) -> bool:
        return self.false_blocks <= BUDGET and self.of_best >= LEAST_OF_BEST


def trial(answers: Sequence[Labelled], groups: Sequence[str], policy: Policy, seed: int) -> Trial:
    names = sorted(set(groups))
    first = set(random.Random(seed).sample(names, len(names) // 2))
    seen = [answer for answer, group in zip(answers, groups, strict=True) if group in first]
    unseen = [answer for answer, group in zip(answers, groups, strict=True) if group not in first]
    block_at = fit(seen, policy, Budgets(false_blocks=BUDGET)).thresholds[0].value or math.inf
    faithful = sorted((block_score(answer.claims, policy) for answer in unseen if answer.faithful), reverse=True)
    unfaithful = [block_score(answer.claims, policy) for answer in unseen if not answer.faithful]
    first_too_many = faithful[int(BUDGET * len(faithful))]
    return Trial(
        block_at=block_at,
        false_blocks=mean(score >= block_at for score in faithful),
        blocked=sum(score >= block_at for score in unfaithful),
        best=sum(score > first_too_many for score in unfaithful),
        unfaithful=len(unfaithful),
    )


def results_of(cases: Sequence[Case], saved: Path | None) -> list[Result]:
    if saved and saved.exists():
        return list(saved_results(saved.read_text(), saved, cases))
    results = list(Verifier().verify_many(cases))
    if saved:
        saved.write_text("".join(json.dumps(result.to_dict()) + "\n" for result in results))
    return results


def main(data: Path, saved: Path | None = None) -> bool:
    rows = read_rows(data / "dev" / "ragtruth.jsonl.gz")
    results = results_of([Case.parse(row) for row in rows], saved)
    answers = [
        Labelled(claims=result.claims, faithful=not row["hallucinated"])
        for row, result in zip(rows, results, strict=True)
    ]
    print(f"{len(rows)} answers, checker {results[0].checker}")
    firsts = []
    for policy in POLICIES:
        trials = [trial(answers, [row["group"] for row in rows], policy, seed) for seed in range(SPLITS)]
        firsts.append(first := trials[0])
        print(
            f"\nblock_on {', '.join(policy.block_on)}\n"
            f"  First split: block_at {first.block_at}, {first.false_blocks:.1%} false blocks; blocks {first.blocked} "
            f"of {first.unfaithful} unfaithful answers, {first.of_best:.0%} of the best threshold's {first.best}: "
            f"{'met' if first.met else 'MISSED'}\n"
            f"  {SPLITS} splits: budget kept in {mean(t.false_blocks <= BUDGET for t in trials):.0%}, "
            f"both targets met in {mean(t.met for t in trials):.0%}; medians: "
            f"{median(t.false_blocks for t in trials):.1%} false blocks, "
            f"{median(t.blocked / t.unfaithful for t in trials):.0%} of unfaithful answers blocked, "
            f"{median(t.of_best for t in trials):.0%} of the best"
        )
    return firsts[0].met


if __name__ == "__main__":
    sys.exit(not main(*map(Path, sys.argv[1:])))
