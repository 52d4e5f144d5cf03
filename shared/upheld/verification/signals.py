"""What bears on a claim's risk: the models' scores, and the values and names that its evidence lacks."""

import math

from upheld.domain.result import Reason
from upheld.verification.answer.pieces import Shape
from upheld.verification.checks import Check
from upheld.verification.english.speech import is_an_example
from upheld.verification.grounding import Place, is_overruled, place_of
from upheld.verification.looks import Look
from upheld.verification.search_terms import kind_of
from upheld.verification.values.value import LAST_DIGITS, Value

Signals = dict[str, float]
_LONGEST_COUNTED = 15_000
"""Characters. The calibration saw few longer conversations, and a fault must not pass for sheer length."""


def signals(look: Look) -> Signals:
    """The inputs of the calibrated model, by name."""
    return _of_the_models(look) | value_signals(look) | _of_the_findings(look) | _of_the_traffic(look)


def logit(chance: float) -> float:
    return math.log((chance + 1e-4) / (1 - chance + 1e-4))


def _of_the_models(look: Look) -> Signals:
    return {
        "unfaithful": logit(look.score.fault),
        "sure_contradiction": max(0, logit(look.score.contradiction)),
        "worst_word": logit(max(look.score.word_faults)),
        "blamed_words": math.log1p(sum(look.score.word_faults)),
        "unfaithful_at_first": logit((look.first or look.score).fault),
        "looked_again": float(look.first is not None),
    }


def value_signals(look: Look) -> Signals:
    selection = look.selection
    places = {value: place_of(value, selection) for value in look.unexplained_values()}
    unasked = [value for value, place in places.items() if place is not Place.QUESTION]
    invented = [v for v in unasked if places[v] is Place.NOWHERE and not _only_illustrates(v, look.check)]
    asserted = [value for value in invented if not value.loose]
    stated = (value for entry in selection.picks[:2] for value in entry.values if not value.doubtful)
    rivals = set(map(kind_of, stated)) - {""}
    exact = rivals | {"literal", "money"}
    return {
        "value_invented": float(bool(invented)),
        "value_overruled": float(any(is_overruled(value, selection) for value in look.check.values)),
        "value_clashes": float(any(kind_of(value) in exact or value.noun == LAST_DIGITS for value in asserted)),
        "value_of_sibling": float(any(places[value] is Place.SIBLING and value.dimension for value in unasked)),
    }


def _only_illustrates(value: Value, check: Check) -> bool:
    """An example in prose, or the reader's own URL in code whose names are all documented."""
    if check.piece.shape is Shape.CODE:
        return value.dimension == "literal" and "/" in str(value.amount) and any(f.holds for f in check.findings)
    return is_an_example(check.piece.statement, value.start, value.end)


def _of_the_findings(look: Look) -> Signals:
    findings = look.check.findings_in(look.selection)
    is_code = look.check.piece.shape is Shape.CODE
    return {
        "absent_names": math.log1p(look.absent_names()),
        "derived": float(any(finding.holds and finding.values for finding in findings)),
        "code_is_documented": float(is_code and any(finding.holds for finding in findings)),
        "no_call_fits": float(any(f.holds is None and f.reason is Reason.ACTION_NOT_SHOWN for f in findings)),
    }


def _of_the_traffic(look: Look) -> Signals:
    """How far to trust the model's doubt. In a long conversation, search more often misses what bears a claim out."""
    index, score = look.check.index, look.score
    in_conversation, on_records = float(index.is_conversation), float(look.is_on_records)
    length = min(sum(len(document.text) for document in index.documents if document.speaker), _LONGEST_COUNTED)
    return {
        "length_of_conversation": in_conversation * math.log(max(length, 1_000) / 1_000),
        "on_records": on_records,
        "contradiction_on_records": on_records * logit(score.contradiction),
    }
