"""What a test's answers mean, and how alike they are."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from typing import Any

from upheld.consistency.clusters import cluster
from upheld.consistency.entailment import Entailment
from upheld.drift.suite import Test
from upheld.inference.pairs import Scorer
from upheld.verification.languages.scripts import tokens

_FENCED = re.compile(r"```\w*\s*\n(.*)```", re.DOTALL)


def meanings(test: Test, answers: Sequence[str], scorer: Scorer) -> list[int]:
    """The cluster of each answer, numbered from 0, the largest first."""
    if test.format == "json":
        # A program reads these, and to a program any other value is another answer.
        values = [_canonical(answer) for answer in answers]
        numbers = {value: number for number, (value, _) in enumerate(Counter(sorted(values)).most_common())}
        return [numbers[value] for value in values]
    return cluster(answers, Entailment(scorer, test.prompt), test.prompt)


def json_value(answer: str) -> Any:
    """The value of an answer that is JSON, with a code fence or without. Raises ValueError."""
    fenced = _FENCED.fullmatch(answer)
    try:
        # `int` refuses NaN and Infinity, which JSON does not have.
        return json.loads(fenced[1] if fenced else answer, parse_constant=int, parse_float=_number)
    except RecursionError:
        raise ValueError("nested too deeply") from None


def mean_jaccard(answers: Sequence[str]) -> float | None:
    """The overlap of two answers' words, averaged over all pairs. None for fewer than two answers."""
    if len(answers) < 2:
        return None
    counts = Counter(frozenset(tokens(answer) or [answer]) for answer in answers)
    equal = sum(count * (count - 1) / 2 for count in counts.values())
    unequal = sum(counts[a] * counts[b] * len(a & b) / len(a | b) for a, b in combinations(counts, 2))
    return (equal + unequal) / (len(answers) * (len(answers) - 1) / 2)


def _number(digits: str) -> float | int:
    return int(number) if (number := float(digits)).is_integer() else number


def _canonical(answer: str) -> str:
    """All invalid answers mean the same to a program."""
    try:
        return json.dumps(json_value(answer), sort_keys=True)
    except ValueError:
        return ""
