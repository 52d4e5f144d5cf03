"""Recognises text that plainly asserts nothing, which saves a call to the model. The model judges all the rest."""

import re

from upheld.verification.english.words import STOPWORDS, vocabulary, words

_COURTESY = vocabulary(
    """anything apologies apologise apologize appreciate ask asking assist based bye chatting clarify contacting else
    enjoy glad good goodbye great happy hear hello help helpful helps hey hi hope hoping inconvenience let lovely
    patience please pleasure question questions reaching sorry source sources thank thanks understand unfortunately
    welcome wonderful"""
)
_FILLER = vocabulary(
    """afternoon answer assistance day detail details evening further given information know morning need news oh out
    passage passages provided query reach summary today"""
)
_ALLOWED = _COURTESY | _FILLER | STOPWORDS - {"yes", "no", "not", "t", "cannot", "only", "all"}
_IDIOM = re.compile(r"\b(?:feel free|take care|(?:don't|do not) hesitate|no (?:problem|worries)|oh no)\b", re.I)
_SAYS_COURTESY = re.compile(
    r"\b(?:thanks?|sorry|apolog\w+|hello|hi|hey|(?:good)?bye|welcome|glad|happy|hope|please|pleasure|enjoy|let me"
    r"|(?:good|great) (?:question|news|morning|afternoon|evening)|have a|based on|sources?|unfortunately)\b"
    r"|\?",
    re.I,
)
REFUSAL = re.compile(
    r"\b(?:I(?:'m| am| was)? (?:\w+ly )?(?:do|did|can|could|was)?(?:n't|'t| ?not) "
    r"(?:able to )?(?:find|know|answer|say|tell|confirm|see any|sure|have (?:\w+ ){0,2}(?:information|details|access))"
    r"|(?:I(?:'m| am| was) |^)unable to (?:answer|find|provide|determine)"
    r"|(?:passages?|documents?|docs|sources?|context|articles?|data)(?: provided)? do(?:es)?(?:n't| not) "
    r"(?:\w+ly )?(?:mention|say|provide|specify|contain|state))\b",
    re.I,
)
ASSENT = re.compile(
    r"(?:sure(?: thing)?|of course|certainly|absolutely|gladly|okay|ok|all ?right"
    r"|please do|go ahead|by all means|feel free(?: to)?|you(?:'re| are) welcome to)[.!]*",
    re.I,
)
"""A yes where a yes or a no was asked for, and a courtesy anywhere else."""
_CLAUSE = re.compile(r"[,;:()—–]| - |\b(?:but|because|since|however|though|although|so|and|as|which|while|yet)\b", re.I)
_SMUGGLES = re.compile(r"\d|\b(?:why|our(?! (?:help|doc|record|knowledge))|that (?!in |from |for )\w+ \w+)\b", re.I)
REPORTS_A_LOOKUP = re.compile(
    r"\b(?:find|see) (?!(?:\w+ ){0,2}(?:information|details|anything|that))(?:.{0,60} (?:on|in|under) your (?!doc|file)"
    r"|any .{0,40}\b(?:available|matching)\b)",
    re.I,
)
"""As in "I don't see any charges on your card", which says how things are."""


def asserts_nothing(statement: str) -> bool:
    """Whether every clause is a courtesy or a refusal. A bare "Yes" or "We do" answers a question, so it is neither."""
    if not words(statement):
        return True
    clauses = _CLAUSE.split(_IDIOM.sub("please", statement))
    if not (any(map(_is_refusal, clauses)) or _SAYS_COURTESY.search(statement) or _IDIOM.search(statement)):
        return False
    return all(map(is_courtesy_or_refusal, clauses))


def is_courtesy_or_refusal(clause: str) -> bool:
    """Whether one clause adds nothing to a sentence that is known to be a courtesy, a refusal or a request."""
    said = words(_IDIOM.sub("please", clause))
    # "Thanks for asking, you can" has only allowed words, and still answers the question.
    is_courtesy = _ALLOWED.issuperset(said) and (len(said) < 2 or not _COURTESY.isdisjoint(said))
    return is_courtesy or _is_refusal(clause)


def _is_refusal(clause: str) -> bool:
    return bool(REFUSAL.search(clause.strip())) and not (_SMUGGLES.search(clause) or REPORTS_A_LOOKUP.search(clause))
