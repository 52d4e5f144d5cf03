"""What bears on a claim's risk: the models' scores, and the values and names that its sources lack."""

import math

from upheld.verification.english.words import terms
from upheld.verification.looks import Look
from upheld.verification.values import Value, find_values, near, same

Signals = dict[str, float]


def signals(look: Look) -> Signals:
    """The inputs of the calibrated model, by name. Word overlap and a claim's shape added nothing, and are left out."""
    return _of_the_models(look) | _of_names(look) | _of_values(look)


def logit(chance: float) -> float:
    return math.log((chance + 1e-4) / (1 - chance + 1e-4))


def unmatched_values(look: Look) -> list[Value]:
    """The claim's values that its evidence does not have."""
    entries = look.selection.entries
    stated = [value for entry in entries for value in entry.values]
    stated += [value for heading in {entry.passage.heading for entry in entries} for value in find_values(heading)]
    return [value for value in look.check.values if not any(same(value, v) or near(value, v) for v in stated)]


def _of_the_models(look: Look) -> Signals:
    return {
        "unfaithful": logit(look.score.fault),
        "sure_contradiction": max(0, logit(look.score.contradiction)),
        "worst_word": logit(max(look.score.word_faults)),
        "unfaithful_at_first": logit((look.first or look.score).fault),
        "looked_again": float(look.first is not None),
    }


def _of_names(look: Look) -> Signals:
    check = look.check
    names = {stem for word in check.piece.words[1:] if word.text[0].isupper() for stem in terms(word.text)}
    unasked = [name for name in names - set(terms(check.context.question)) if not name.isdigit()]
    return {"absent_names": math.log1p(sum(not check.index.mentions(n, look.selection.entries) for n in unasked))}


def _of_values(look: Look) -> Signals:
    check, selection = look.check, look.selection
    in_question = find_values(check.context.question)
    unasked = [value for value in unmatched_values(look) if not any(same(value, other) for other in in_question)]
    invented = [v for v in unasked if not any(check.index.mentions(key, selection.entries) for key in v.keys)]
    rivals = {value.dimension for entry in selection.picks[:2] for value in entry.values} - {""}
    return {
        "value_invented": float(bool(invented)),
        "value_has_rival": float(any(value.dimension in rivals for value in unasked)),
        "value_clashes": float(any(v.dimension in rivals | {"literal"} and not v.loose for v in invented)),
    }
