"""Turns what the model and the code found into a verdict on each claim."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from upheld.domain.result import Claim, Label, Reason, Tier
from upheld.errors import ModelUnavailable
from upheld.inference.pairs import Scorer
from upheld.verification import blame
from upheld.verification.calibration import calibration_for
from upheld.verification.checks import Check, ruled
from upheld.verification.citing import cite
from upheld.verification.findings import Finding
from upheld.verification.looks import Look, examine
from upheld.verification.signals import Signals, signals, value_signals

_BLAME = 0.2
"""Unless the model blames some word this much, the words at fault are those of values that the evidence lacks."""
_CLASH = 0.55
"""The least risk of a value that is no source's, or another record's. The model can read 1,500 as 150."""
_REFUTED = 0.7
"""The least risk of a claim that code shows to be wrong. It blocks only if the model agrees."""
_ACTION_REFUTED = 0.95
_CONTRADICTING = (Reason.ACTION_FAILED, Reason.VALUE_MISMATCH, Reason.CONTRADICTS_SOURCE)


def settle(items: Sequence[Claim | Check], scorer: Scorer) -> Iterator[Claim]:
    """A verdict for each item, in order. The model gets them all together."""
    checks = [item for item in items if isinstance(item, Check)]
    try:
        looks = iter(examine([(check, selection) for check in checks for selection in check.selections], scorer))
    except ModelUnavailable:
        yield from settle([_unless_multilingual(item) for item in items], scorer)
        return
    for item in items:
        if isinstance(item, Check):
            too_long = ruled(item.piece, Label.UNCHECKED, item.citations, Reason.TOO_LONG)
            yield _with_citations(*[_verdict(x) if x else too_long for x in islice(looks, len(item.selections))])
        else:
            yield item


def _unless_multilingual(item: Claim | Check) -> Claim | Check:
    if isinstance(item, Check) and item.selections[0].scope.is_multilingual:
        return ruled(item.piece, Label.UNCHECKED, item.citations, Reason.MODEL_UNAVAILABLE)
    return item


def least_risk(look: Look, of_values: Signals) -> float:
    """What exact comparison shows, whatever the model makes of the wording."""
    if refuting := _refuting(look):
        return _ACTION_REFUTED if refuting.reason in (Reason.ACTION_FAILED, Reason.ACTION_NOT_SHOWN) else _REFUTED
    return _CLASH if of_values["value_clashes"] or of_values["value_of_sibling"] else 0.0


def _with_citations(on_all: Claim, on_cited: Claim | None = None) -> Claim:
    """A claim that cites sources stands or falls by them. The others only explain why it fell."""
    if on_cited is None or (not on_cited.label.passes and not on_all.label.passes):
        return on_all
    if on_cited.label.passes or on_cited.label is Label.UNCHECKED:
        return on_cited
    return replace(
        on_cited,
        label=Label.UNSUPPORTED,
        confidence=on_cited.risk,
        reason=Reason.WRONG_CITATION,
        evidence=on_all.evidence,
        faults=(),
    )


def _verdict(look: Look) -> Claim:
    check, score = look.check, look.score
    if look.selection.is_multilingual and not calibration_for(score.weights):
        # Nothing says that a caller's own scorer reads the language.
        return ruled(check.piece, Label.UNCHECKED, check.citations, Reason.UNREADABLE_LANGUAGE)
    claim = ruled(check.piece, Label.UNSUPPORTED, check.citations, Reason.NO_SOURCES)
    risk, caught_at = _risk(look)
    if not look.selection.entries and score.no_claim >= 0.5 and not _refuting(look):
        return ruled(check.piece, Label.SKIPPED, check.citations)
    if not check.index.has_evidence and (risk >= caught_at or not look.selection.entries):
        return claim
    if not look.selection.entries:
        return replace(claim, reason=Reason.NOT_IN_SOURCES)

    claim = replace(claim, tier=Tier.NLI, risk=round(risk, 4), confidence=round(1 - risk, 4), reason=None)
    if risk >= caught_at:
        refuting = _refuting(look)
        return _refuted(claim, look, refuting) if refuting else _doubted(claim, look)
    derivations = [finding for finding in check.findings_in(look.selection) if finding.holds and finding.working]
    if score.no_claim > score.entailment and not derivations:
        return replace(claim, label=Label.SKIPPED)
    return replace(
        claim,
        label=Label.SUPPORTED,
        evidence=cite(look.selection, [entry for finding in derivations for entry in finding.entries]),
        derivation="; ".join(dict.fromkeys(finding.working for finding in derivations)) or None,
    )


def _risk(look: Look) -> tuple[float, float]:
    """A claim's risk, and the risk from which it does not pass."""
    if fitted := calibration_for(look.score.weights):
        model = fitted.model_for(is_conversation=look.check.index.is_conversation)
        found = signals(look)
        return max(model.claim_risk(found), least_risk(look, found)), model.caught_at
    # The calibration holds only for the weights that it was fitted to. Others' probabilities are taken as they come.
    return max(look.score.fault, least_risk(look, value_signals(look))), 0.5


def _refuting(look: Look) -> Finding | None:
    return next((finding for finding in look.check.findings_in(look.selection) if finding.holds is False), None)


def _refuted(claim: Claim, look: Look, finding: Finding) -> Claim:
    """The verdict on a claim that code shows to be wrong."""
    piece = look.check.piece
    reason = finding.reason or (Reason.VALUE_MISMATCH if finding.values or finding.entries else Reason.NOT_IN_SOURCES)
    marks = zip(blame.words_of(piece, finding.values), blame.words_like(piece, finding.words), strict=True)
    return replace(
        claim,
        label=Label.CONTRADICTED if reason in _CONTRADICTING else Label.UNSUPPORTED,
        confidence=claim.risk,
        reason=reason,
        evidence=cite(look.selection, finding.entries),
        faults=blame.spans(piece, list(map(any, marks))),
        derivation=finding.working or None,
    )


def _doubted(claim: Claim, look: Look) -> Claim:
    """The verdict on a claim that is too risky to pass."""
    piece, score = look.check.piece, look.score
    unexplained = look.unexplained_values()
    blames_a_word = max(score.word_faults, default=0) >= _BLAME
    at_fault = look.doubted_words() if blames_a_word else blame.words_of(piece, unexplained)
    if score.contradiction > score.neutral:
        about_a_value = any(map(all, zip(at_fault, blame.words_of(piece, look.check.values), strict=True)))
        label, reason = Label.CONTRADICTED, Reason.VALUE_MISMATCH if about_a_value else Reason.CONTRADICTS_SOURCE
        at_fault = blame.words_of(piece, unexplained) if about_a_value and unexplained else at_fault
    else:
        label, reason = Label.UNSUPPORTED, Reason.VALUE_NOT_IN_SOURCES if unexplained else Reason.NOT_IN_SOURCES
    # Where comparison confirms that a value differs, the kind of fault is not in doubt.
    confirmed = reason is Reason.VALUE_MISMATCH and unexplained
    share = 1 if confirmed or not score.fault else max(score.contradiction, score.neutral) / score.fault
    return replace(
        claim,
        label=label,
        confidence=round(claim.risk * share, 4),
        reason=reason,
        evidence=cite(look.selection),
        faults=blame.spans(piece, at_fault),
    )
