"""Finds a "not" that a claim adds or drops, which neither shared words nor embeddings notice."""

import re

from upheld.evaluation.overlap import NOT, SourceTerms, Terms, term_set
from upheld.verification.languages import Language

_SAME_STATEMENT_FROM = 0.8
_CLAUSE_BREAK = re.compile(r"[,;:()，、；：（）،؛]| (?:but|and|while|unless|if|although|because) ")


def flips_a_source(claim: Terms, negated: bool, sources: SourceTerms) -> bool:
    """Whether some sentence says much the same with the opposite sign, and none does with the same sign."""
    needed = len(claim) * _SAME_STATEMENT_FROM
    if not negated:
        for found in sources.with_negation:
            if len(claim & found) >= needed:
                break
        else:
            return False
    best = [0, 0]
    for text, pooled in sources.by_text.items():
        for sentence, found in sources.sentences(text) if len(claim & pooled) >= needed else ():
            if (shared := len(claim & found)) >= needed:
                sign = NOT in found and (negated or _negates(sentence, claim, sources.language))
                best[sign] = max(best[sign], shared)
    return best[not negated] > best[negated]


def _negates(sentence: str, claim: Terms, language: Language) -> bool:
    """Whether the sentence's negation is in the clause that the claim repeats."""
    clauses = (term_set(clause, language) for clause in _CLAUSE_BREAK.split(sentence))
    return NOT in max(clauses, key=lambda clause: len(claim & clause))
