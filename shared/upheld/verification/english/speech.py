"""How people ask, correct themselves and set one thing against another."""

import re

_OPENER = r"(?:(?:hi|hello|hey|so|and|but|also|ok|okay|please|sorry)[,!]? )*"
_QUESTION_WORD = r"(?:what|when|where|which|who|whom|whose|why|how)(?:'?s)?"
_AUXILIARY = r"(?:is|are|was|were|do|does|did|has|have|will|should|isn't|aren't|doesn't|don't|didn't|true or false)"
_ASKS = re.compile(rf"{_OPENER}(?:{_QUESTION_WORD}|{_AUXILIARY})\b", re.I)
_REQUESTS = re.compile(rf"{_OPENER}(?:can|could|would|may|will) (?:you|I|we)\b", re.I)
_ABOUT_THEMSELVES = re.compile(r"\b(?:I|I'm|I've|my|we|we're|our)\b", re.I)
_CHECKS_A_BELIEF = re.compile(r"\b(?:right|correct|true|isn't it|no)\?$", re.I)

CORRECTION = re.compile(
    r"\b(?:actually|instead|make (?:it|that)|I meant?|scratch that|correction|change (?:it|that)|wait|sorry,|oops"
    r"|after all|second thoughts?|never ?mind|turns out|forget|my (?:bad|mistake)|typo|it's now|no longer)(?!\w)",
    re.I,
)
CONTRAST = re.compile(
    r"\b(?:others?|another|rest|remaining|both|all|each|either|neither|every|than|versus|vs|compared|instead"
    r"|original(?:ly)?|current(?:ly)?|previous(?:ly)?|old|existing|first|second|third|last|next|two|three"
    r"|total)\b| \+ ",
    re.I,
)
"""Words by which a claim speaks of more things than it, or the text before it, names."""
WITHDRAWN = re.compile(
    r"\b(?:until (?:\w+ ){0,2}(?:19|20)\d\d|no longer|used to (?!be used)|formerly|previously|discontinued|withdrawn"
    r"|superseded|deprecated|replaced by)\b",
    re.I,
)
PRESENT = re.compile(r"\b(?:now|today|currently|since|as of|from)\b", re.I)


def only_asks(sentence: str) -> bool:
    """Whether a user's sentence asserts nothing. A request, or a question with "my" in it, tells of the user."""
    if _CHECKS_A_BELIEF.search(sentence):
        return True
    if _REQUESTS.match(sentence):
        return False
    is_question = sentence.endswith("?") or (bool(_ASKS.match(sentence)) and not sentence.endswith("."))
    return is_question and not _ABOUT_THEMSELVES.search(sentence)
