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
TOTAL = re.compile(r"\btotal\b", re.I)
SUPPOSING = re.compile(r"\b(?:would|if)\b|'d\b", re.I)
_FOR_EXAMPLE = r"\b(?:e\.g\.?|for example|for instance|such as|something like|example)[,:]?"
_EXAMPLES_SO_FAR = r"(?: \S*[\d@]\S*(?: or)?){0,5}"
_BEFORE_AN_EXAMPLE = re.compile(rf"{_FOR_EXAMPLE}{_EXAMPLES_SO_FAR} [\"'“‘`]?\Z", re.I)
_SUPPOSES_A_CASE = re.compile(rf"{_FOR_EXAMPLE} (?:if|say|suppose)\b", re.I)
_GOES_ON_TO_ASSERT = re.compile(r" (?:is|are|was|were|has|have|will|of)\b")
SAME_SUBJECT = re.compile(r"(?:It|Its|That one|This one)\b")
WITHDRAWN = re.compile(
    r"\b(?:until (?:\w+ ){0,2}(?:19|20)\d\d|no longer|used to (?!be used)|formerly|previously|discontinued|withdrawn"
    r"|superseded|deprecated|replaced by)\b",
    re.I,
)
PRESENT = re.compile(r"\b(?:now|today|currently|since|as of|from)\b", re.I)


def is_an_example(statement: str, start: int, end: int) -> bool:
    """Whether the value there only illustrates, as in "e.g., $100", but not in "for example, Pro costs $100"."""
    if _SUPPOSES_A_CASE.match(statement):
        return statement.find(",", start) >= 0  # What follows the last comma is the outcome, which is claimed.
    return bool(_BEFORE_AN_EXAMPLE.search(statement[:start])) and not _GOES_ON_TO_ASSERT.match(statement, end)


def only_asks(sentence: str) -> bool:
    """Whether a user's sentence asserts nothing. A request, or a question with "my" in it, tells of the user."""
    if _CHECKS_A_BELIEF.search(sentence):
        return True
    if _REQUESTS.match(sentence):
        return False
    is_question = sentence.endswith("?") or (bool(_ASKS.match(sentence)) and not sentence.endswith("."))
    return is_question and not _ABOUT_THEMSELVES.search(sentence)
