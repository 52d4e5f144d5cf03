"""How far the other samples fail to bear out an answer, as a whole and claim by claim."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from upheld.consistency.entailment import LIKELY
from upheld.consistency.results import ClaimRisk
from upheld.consistency.samples import Sample, best_spellings
from upheld.consistency.stances import Stance, Stances, Statement

_PRIOR = 0.25
"""The weight, in samples, of an even chance. With no other sample nothing is known, so the risk is 0.5."""
_SILENCE = 0.25
"""The weight of a sample that does not mention a claim. A model seldom says all that it knows each time."""
_UNMENTIONED = 0.8
"""The risk of a claim that no sample mentions, which is less than that of one they contradict."""
_VAGUER = 0.5
"""How far "1945" bears out "2 September 1945"."""


class _Others:
    """The other samples, one of each wording. Each list of stances starts with that of the answer's own wording."""

    def __init__(self, answer: Sample, others: Sequence[Sample], stances: Stances, alike: Collection[str]) -> None:
        self._answer, self._stances, self._alike = answer, stances, alike
        self._reworded = [other for other in best_spellings(others).values() if other.wording != answer.wording]
        counts = Counter(other.wording for other in others)
        self._weights = [counts[sample.wording] for sample in (answer, *self._reworded)]

    def count(self, values: Iterable[float]) -> float:
        """The sum over all the samples, from one value for each wording."""
        return sum(weight * value for weight, value in zip(self._weights, values, strict=True))

    def stances_on(self, statement: Statement) -> list[Stance]:
        taken = self._stances.take([(other, statement) for other in self._reworded])
        stances = [Stance(1.0)]
        for other, stance in zip(self._reworded, taken, strict=True):
            was_read = self._answer.readable and other.readable
            stances.append(stance if was_read else Stance(float(other.wording in self._alike)))
        return stances

    def agreeing(self) -> float:
        """How many give the same answer. One that gives a vaguer form of it counts in part."""
        if not self._answer.claims:
            return self.count([1.0, *(other.wording in self._alike for other in self._reworded)])
        on_their_gists = self._stances.take([(self._answer, self._stances.gist(other)) for other in self._reworded])
        on_our_gist = self.stances_on(self._stances.gist(self._answer))
        return self.count(
            ours.supports + (1 - ours.supports) * _VAGUER * theirs.supports
            for ours, theirs in zip(on_our_gist, [Stance(), *on_their_gists], strict=True)
        )


def answer_risk(
    answer: Sample, samples: Sequence[Sample], stances: Stances, alike: Collection[str]
) -> tuple[float, list[ClaimRisk]]:
    """The worst of: the share that answers otherwise, the share that contradicts any one claim, the claims' mean.

    `alike` holds the wordings in the answer's cluster, which is all there is to go by where the model cannot read.
    """
    others, total = _Others(answer, samples, stances, alike), len(samples)
    risk = _share(total - others.agreeing(), total)
    found = {}
    for piece, statement in zip(answer.claims, stances.statements(answer), strict=True):
        taken = others.stances_on(statement)
        support = others.count(stance.supports for stance in taken)
        against = others.count(stance.contradicts for stance in taken)
        risk = max(risk, _share(against, total))
        own_risk = risk if len(answer.claims) == 1 else _claim_risk(support, against, total)
        found[piece] = ClaimRisk(
            text=piece.text,
            start=piece.start,
            end=piece.end,
            risk=round(own_risk, 4),
            supported_by=round(others.count(stance.supports > LIKELY for stance in taken)),
            contradicted_by=round(others.count(stance.contradicts > LIKELY for stance in taken)),
        )
    mean = sum(claim.risk for claim in found.values()) / (len(found) or 1)
    claims = [found.get(p) or ClaimRisk(text=p.text, start=p.start, end=p.end, skipped=True) for p in answer.pieces]
    return round(max(risk, mean), 4), claims


def _claim_risk(support: float, against: float, total: int) -> float:
    silent = _SILENCE * (total - support - against)
    return _share(against + _UNMENTIONED * silent, support + against + silent)


def _share(part: float, whole: float) -> float:
    return (max(part, 0) + _PRIOR / 2) / (whole + _PRIOR)
