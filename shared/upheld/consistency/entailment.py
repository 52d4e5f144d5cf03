"""Tells whether two samples mean the same by whether each entails the other, given the question."""

import re
from collections.abc import Sequence
from itertools import compress

from upheld.consistency.samples import Sample
from upheld.consistency.stances import Stances, values_clash
from upheld.inference.pairs import Scorer
from upheld.verification.languages import Language
from upheld.verification.values import find_values, notation_of

LIKELY = 0.5
_SURELY = 0.85
"""A long answer has many claims, each a chance of a false contradiction."""
_PATIENCE = 12
"""Samples are tried this many at a time, the nearest in words first, until none is alike. So calls grow linearly."""
_LONG, _PATIENCE_IF_LONG = 4, 1
"""Claims. Texts this long are costly to compare, and their shared words rank them well."""
_OPEN_ENDED = re.compile(
    r"(?:^|[.?!:] |\byou |\bplease )(?:tell (?:me|us) about|write|draft|describe|explain|summari[sz]e|compare|list"
    r"|why|how (?:do|does|can|should|to))\b",
    re.I | re.M,
)


class Entailment:
    """A `Likeness` for the samples of one question.

    Each sample must entail the other's gist, and no further claim may be contradicted. Where no one claim can be the
    answer, as with "Describe ..." or with no question, each must also entail half of the other's claims.
    """

    def __init__(self, scorer: Scorer, question: str | None = None) -> None:
        self.stances = Stances(scorer, question)
        asked, language = self.stances.question, self.stances.language
        self._asked_values, self._asked_terms = find_values(asked, notation_of(language.code)), language.terms(asked)
        self._open_ended = not question or _OPEN_ENDED.search(question) is not None

    def reads(self, language: Language) -> bool:
        return language.is_checked

    def alike(self, sample: Sample, others: Sequence[Sample]) -> list[bool]:
        left = [other for other in others if not values_clash(sample.values, other.values, self._asked_values)]
        left.sort(key=lambda other: -len(sample.terms & other.terms) / (len(sample.terms | other.terms) or 1))
        found: set[Sample] = set()
        patience = _PATIENCE if len(sample.claims) < _LONG or not self._open_ended else _PATIENCE_IF_LONG
        for start in range(0, len(left), patience):
            if not (more := self._entail_each_other(sample, left[start : start + patience])):
                break
            found.update(more)
        # A vague sample is like several that contradict one another, so the first that says more speaks for it.
        said = sample.terms.union(self._asked_terms)
        fuller = [other for other in others if other in found and other.terms - said]
        found.difference_update([other for other in fuller[1:] if not self._claims_hold(fuller[0], other, 0)])
        return [other in found for other in others]

    def _entail_each_other(self, sample: Sample, others: Sequence[Sample]) -> list[Sample]:
        # The one that says less is the premise first: that is the likelier to fail, which saves the call back.
        pairs = {other: sorted((sample, other), key=lambda one: len(one.language.terms(one.gist))) for other in others}
        for premise, claimant in ((0, 1), (1, 0)):
            asked = [(pairs[other][premise], self.stances.gist(pairs[other][claimant])) for other in others]
            others = list(compress(others, (stance.supports > LIKELY for stance in self.stances.take(asked))))
        return [other for other in others if self._details_agree(sample, other)]

    def _details_agree(self, one: Sample, other: Sample) -> bool:
        if self._open_ended or one.is_list or other.is_list:
            return self._claims_hold(one, other, 0.5) and self._claims_hold(other, one, 0.5)
        # Contradiction goes both ways, so the shorter one's claims are enough.
        brief, full = sorted((one, other), key=lambda sample: len(sample.wording))
        return self._claims_hold(full, brief, 0)

    def _claims_hold(self, source: Sample, claimant: Sample, least_share: float) -> bool:
        statements = self.stances.statements(claimant)
        spare = (1 - least_share) * len(statements)
        # Two at a time, since the first few claims mostly settle it.
        for start in range(0, len(statements), 2):
            stances = self.stances.take([(source, statement) for statement in statements[start : start + 2]])
            spare -= sum(stance.supports <= LIKELY for stance in stances)
            if spare < 0 or any(stance.contradicts >= _SURELY for stance in stances):
                return False
        return True
