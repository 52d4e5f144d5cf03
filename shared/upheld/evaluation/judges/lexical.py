"""A judge that needs no model: shared words, numbers, units, names and negation."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from upheld import text_caches
from upheld.domain.case import Case
from upheld.domain.result import Label
from upheld.evaluation.judges.negation import flips_a_source
from upheld.evaluation.judges.protocol import Verdict
from upheld.evaluation.judges.specifics import new_specific
from upheld.evaluation.overlap import NOT, SourceTerms, source_terms, term_set, word_relevance
from upheld.verification.answer.claims import Shape, split_claims
from upheld.verification.english.smalltalk import ASSENT, REFUSAL, asserts_nothing
from upheld.verification.languages import Language, dialogue
from upheld.verification.sentences import NOT_SPACE, sentence_end

_SUPPORTED_FROM = 0.5
"""The share of a claim's terms that the sources must have."""
_NO_WORDS = "it has no content words"
_OTHER_LANGUAGE = "it is not in the language of the sources"
_MARKUP = re.compile(r"[\n\r\[(【|*`<#~&_]")
_NUMBERED = re.compile(r"\W|(?:Step )?\d+[.):]")
# Short, with no stop inside, and ending the answer, in a number or in a word too long to be an abbreviation.
_PLAIN_SENTENCE = re.compile(
    r"""(\w[A-Za-z0-9 ,'"%$:/-]{0,180}+(?:(?<=[A-Za-z][a-z]{4}| [a-z]{4}|.{4}\d)|(?=.\Z))[.!?])(?: (?=[A-Z])|\Z)"""
)


class LexicalJudge:
    """Fast and rough. It sees a new name, number or unit and a dropped "not", but no paraphrase or swapped role."""

    fingerprint = "lexical:3"
    cacheable = False
    concurrency = 1

    def verify(self, case: Case) -> list[Verdict]:
        sources, question = source_terms(case), case.asked
        statements = _statements(case, sources.language)
        verdicts = [Verdict(start, end, *_judge(text, sources, question)) for start, end, text in statements]
        labels = {verdict.label for verdict in verdicts}
        if Label.UNCHECKED in labels and labels - {Label.UNCHECKED, Label.SKIPPED}:
            # A bare "Yes." before the facts has no words to check, and the facts speak for it.
            return [Verdict(v.start, v.end, Label.SKIPPED) if v.reason == _NO_WORDS else v for v in verdicts]
        return verdicts

    def relevance(self, question: str, texts: Sequence[str]) -> list[float] | None:
        return word_relevance(question, texts)


def _statements(case: Case, language: Language) -> Iterator[tuple[int, int, str]]:
    """Where each claim lies, and what it says. Prose goes round the full splitter, which would double the time."""
    answer, start = case.answer, 0
    if not language.is_english or _MARKUP.search(answer) or _NUMBERED.match(answer):
        for piece in split_claims(answer, [source.id for source in case.sources]):
            yield piece.start, piece.end, "" if piece.shape is Shape.HEADING else piece.statement
        return
    while start < len(answer):
        if plain := _PLAIN_SENTENCE.match(answer, start):
            yield start, plain.end(1), plain[1]
            start = plain.end()
            continue
        end = sentence_end(answer, start) or len(answer)
        text = answer[start:end].rstrip()
        yield start, start + len(text), text.replace("’", "'")
        start = following.start() if (following := NOT_SPACE.search(answer, end)) else len(answer)


def _judge(statement: str, sources: SourceTerms, question: str | None) -> tuple[Label, str]:
    claim = term_set(statement, sources.language)
    if negated := NOT in claim:
        claim -= {NOT}
    if _is_small_talk(statement, sources.language, negated=negated):
        return Label.SKIPPED, ""
    if not claim or (len(claim) <= 2 and _only_answers(statement, sources.language)):
        return Label.UNCHECKED, _NO_WORDS
    if missing := claim - sources.pooled:
        if len(missing) > len(claim) * (1 - _SUPPORTED_FROM):
            return _with_few_words(sources)
        if specific := new_specific(statement, missing, sources, question):
            return Label.UNSUPPORTED, f"{specific} is in no source"
    if flips_a_source(claim, negated, sources):
        return Label.CONTRADICTED, "it differs from the source by a negation"
    return Label.SUPPORTED, ""


def _with_few_words(sources: SourceTerms) -> tuple[Label, str]:
    if sources.share_no_language:
        return Label.UNCHECKED, _OTHER_LANGUAGE
    return Label.UNSUPPORTED, "too few of its words are in the sources"


def _only_answers(statement: str, language: Language) -> bool:
    """As "Sure!" does."""
    return (
        ASSENT.fullmatch(statement) is not None if language.is_english else dialogue.only_confirms(statement, language)
    )


def _is_small_talk(statement: str, language: Language, *, negated: bool) -> bool:
    if not language.is_english:
        return dialogue.asserts_nothing(statement, language)
    # It is slow to recognise, so first see whether this could be a courtesy or a refusal.
    may_refuse = negated and (REFUSAL.search(statement) or "unable" in statement.lower())
    return bool(may_refuse or _may_end_a_courtesy(statement[statement.rfind(" ") + 1 :])) and asserts_nothing(statement)


@lru_cache(maxsize=1 << 14)
def _may_end_a_courtesy(word: str) -> bool:
    """Alone, or in an idiom such as "feel free", "no problem" and "oh no"."""
    return any(asserts_nothing(f"thanks {before} {word}") for before in ("feel", "no", "oh"))


text_caches.register(_may_end_a_courtesy.cache_clear)
