"""Puts claims to the small model, and those that it doubts to the large one, with more evidence."""

from collections.abc import Sequence
from typing import NamedTuple

from upheld.inference.pairs import Score, Scorer
from upheld.verification.checks import Check
from upheld.verification.english.words import terms
from upheld.verification.evidence import Selection, widen
from upheld.verification.grounding import unstated
from upheld.verification.values import Value

_DOUBT = 0.2
"""Below this chance of a fault, a second look would seldom change a verdict, and it costs four times the first."""
_DOUBT_IN_CONVERSATION = 0.15
"""Applying a rule to a record is hard for the small model, so there it is trusted only where it is sure."""
_DOUBT_IN_ANY_LANGUAGE = 0.5
_SURE = 0.9
"""A claim this surely unsupported needs no second look. A contradiction gets one however sure."""
_SUSPECT_WORD = 0.08
_OPENING = 130
"""Characters of an answer within which a claim needs only a sign. Further on, such looks cost more than they find."""


class Look(NamedTuple):
    """What a model made of a claim beside some passages."""

    check: Check
    selection: Selection
    score: Score
    first: Score | None = None
    """The score of the first look, if this is the second."""

    def doubted_words(self) -> list[bool]:
        """For each word of the claim, whether it is among those that the model blames most."""
        worst = max(self.score.word_faults, default=0)
        return [chance >= worst / 2 for chance in self.score.word_faults]

    def unexplained_values(self) -> list[Value]:
        """The claim's values that its passages do not have, and that do not follow from the evidence."""
        findings = self.check.findings_in(self.selection)
        derived = [value for finding in findings if finding.holds for value in finding.values]
        return [value for value in unstated(self.check.values, self.selection) if value not in derived]

    def absent_names(self) -> int:
        """How many of the claim's capitalised words neither the question nor its sources have."""
        check = self.check
        if self.selection.is_multilingual:  # Languages spell a name in their own ways, and German capitalises nouns.
            return 0
        names = {stem for word in check.piece.words[1:] if word.text[0].isupper() for stem in terms(word.text)}
        unasked = [name for name in names - set(terms(check.context.question)) if not name.isdigit()]
        return sum(not check.index.mentions(name, self.selection.entries) for name in unasked)

    @property
    def is_on_records(self) -> bool:
        """Whether most of its passages are of records or tables, given as sources."""
        picks = self.selection.picks
        is_structured = 2 * sum(pick.passage.structured for pick in picks) >= max(len(picks), 1)
        return is_structured and not self.check.index.is_conversation

    def deserves_another(self) -> bool:
        """The large model reads prose and conversations better than the small one. On records it gains too little."""
        score = self.score
        if self.selection.is_multilingual:
            # The same model looks again, so only further passages can change its mind.
            return score.fault >= _DOUBT_IN_ANY_LANGUAGE and self.wider().entries != self.selection.entries
        if not score.word_faults or self.is_on_records:
            return False
        if self.check.index.is_conversation:
            return score.fault >= _DOUBT_IN_CONVERSATION
        return score.neutral < _SURE and (score.fault >= _DOUBT or self._may_hide_a_fault())

    def _may_hide_a_fault(self) -> bool:
        """Signs of a subtle fault in a claim that the small model is sure is fine."""
        if self.check.piece.start >= _OPENING:
            return False
        return max(self.score.word_faults) > _SUSPECT_WORD or self.absent_names() > 0

    def wider(self) -> Selection:
        """The same passages, and those that speak of the words that they lack."""
        return widen(self.selection, " ".join(self.lacking_words()))

    def lacking_words(self) -> list[str]:
        """The claim's words of substance that none of its passages has."""
        entries = self.selection.entries
        stemmed = ((word.text, self.check.language.terms(word.text)) for word in self.check.piece.words)
        return [word for word, stems in stemmed if any(all(s not in e.terms for e in entries) for s in stems)]


def examine(questions: Sequence[tuple[Check, Selection]], scorer: Scorer) -> list[Look | None]:
    """The last look at each claim, in order. None where it does not fit the model."""
    scores = scorer.score([check.pair(selection) for check, selection in questions])
    looks = [Look(*asked, score) if score else None for asked, score in zip(questions, scores, strict=True)]
    doubted = {n: look for n, look in enumerate(looks) if look and look.deserves_another()}
    # The wider evidence may not fit, but what the first look read does.
    for widely in (True, False):
        asked = {n: look.wider() if widely else look.selection for n, look in doubted.items()}
        pairs = [doubted[n].check.pair(selection)._replace(hard=True) for n, selection in asked.items()]
        for (n, selection), score in zip(asked.items(), scorer.score(pairs) if pairs else (), strict=True):
            if score:
                look = doubted.pop(n)
                looks[n] = Look(look.check, selection, score, look.score)
    return looks
