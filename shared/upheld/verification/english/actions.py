"""How an assistant says that something was done, and how a tool says that it was not."""

import re
from typing import NamedTuple

from upheld.verification.english.words import NEGATION, stem, vocabulary, words

_DEEDS = (
    "cancel void terminate withdraw revoke close stop end",
    "delete remove clear erase drop unsubscribe discard archive",
    "refund reimburse credit return waive reverse compensate",
    "update modify change move reschedule switch upgrade downgrade set exchange edit replace swap rename adjust "
    "extend correct amend apply add increase raise lower reduce scale patch put save rebook reassign",
    "send email mail text message notify remind forward share invite alert inform contact post publish issue resend",
    "book create place order schedule reserve arrange log open file submit request raise register enrol enroll make "
    "add start initiate generate draft purchase checkout buy",
    "pay charge transfer deposit debit bill wire top",
    "escalate transfer forward pass assign route report flag",
    "lock freeze block suspend pause disable deactivate hold",
    "unlock unfreeze unblock resume enable activate reactivate restore reset reinstate renew grant approve authorize",
    "restart reboot deploy install run push merge upload download clone copy commit trigger rotate sync",
)
"""Verbs that a tool's name may have in place of one another."""
_IRREGULAR = {"sent": "send", "resent": "resend", "paid": "pay", "made": "make", "bought": "buy", "held": "hold"}
_IRREGULAR |= {"frozen": "freeze", "froze": "freeze", "unfrozen": "unfreeze", "withdrawn": "withdraw", "ran": "run"}
_IRREGULAR |= {"withdrew": "withdraw", "set": "set", "reset": "reset", "put": "put"}
_GROUPS = [frozenset(map(stem, verbs.split())) for verbs in _DEEDS]
_ALL_DEEDS = frozenset().union(*_GROUPS)
_VAGUE = frozenset(map(stem, ["process", "complete", "confirm", "finalize", "finalise", "sort", "handle"]))
READING = vocabulary(
    """get list search find read check lookup look view show fetch query retrieve browse calculate compute think
    describe count estimate quote track status info details history"""
)
"""A tool whose name has one of these, and no deed before it, changes nothing."""

_ADVERBS = r"(?:(?:just|also|now|already|successfully|then|all|both|(?:gone|went) ahead and|\w+ly) )*"
_BY_ME = re.compile(rf"\b(?:I|we)(?:'ve| have)? {_ADVERBS}(\w+)", re.I)
_AND_THEN = re.compile(rf"(?:,| and) {_ADVERBS}(\w+)", re.I)
_PASSIVE = re.compile(rf"(?:\b(?:has|have)|'s|'ve) {_ADVERBS}been {_ADVERBS}(\w+)", re.I)
_STATE = re.compile(rf"(?:\b(?:is|are|was|were)|'re|'s) {_ADVERBS}(\w+)", re.I)
_BARE = re.compile(r"^\W*(?:successfully )?(\w+) |\b(\w+) successfully\b|\b(\w+)[.!]?$", re.I)
_ALL_DONE = re.compile(
    r"^\W*(?:all )?(?:done|sorted)\b|(?:\b(?:is|are|been)|'s|'re) (?:all |now )*(?:done|sorted|taken care of)\b"
    r"|\bwent through\b|\b(?:was|is) (?:successful|complete)\b",
    re.I,
)
_NOT_YET = re.compile(r"\b(?:if|once|when|until|after|before|unless|whether|as soon as|make sure|ensure)\b", re.I)
_CLAUSE_END = re.compile(r"[,;:—]| but | and ")
_MIGHT = re.compile(r"\b(?:can|could|may|might|will|would|should|must|to|cannot)(?: \w+)? be\b", re.I)

FAILURE = re.compile(
    r"\b(?:\w*errors?|\w*exception|traceback|fail(?:s|ed|ure)?|denied|declined|rejected|refused|forbidden|invalid"
    r"|unauthori[sz]ed|unavailable|unable|unsuccessful|cannot|can't|could ?n[o']t|time[d ]*out|aborted|conflict"
    r"|not (?:found|allowed|permitted|possible|eligible|authori[sz]ed)|insufficient|bad (?:request|gateway)"
    r"|too many requests)\b",
    re.I,
)
NO_FAILURE = re.compile(r"\b(?:no|0|zero|without) (?:errors?|fail\w*)|\b(?:errors?|fail\w*)[:=] ?(?:0|none|no)\b", re.I)
ALREADY = "already"
SUCCESS_KEYS = vocabulary("ok success successful succeeded done completed accepted")
ERROR_KEYS = vocabulary("error errors err exception failure failed fault")
STATUS_KEYS = vocabulary("status state result outcome code")


class Deed(NamedTuple):
    """Something that a claim says was done."""

    word: str
    """As the claim has it. Empty for "Done!"."""
    verbs: frozenset[str]
    """The stems that a tool which does it may be named by."""
    by_the_assistant: bool
    """It says "I have", where "it has been" may only report a record."""


def deeds(statement: str) -> list[Deed]:
    """What a statement says was done. A condition, a denial or a question says nothing of the kind."""
    if statement.endswith("?"):
        return []
    own = _participles(_BY_ME, statement)
    own += _participles(_AND_THEN, statement) if own else []
    reported = [word for pattern in (_PASSIVE, _STATE, _BARE) for word in _participles(pattern, statement)]
    found = [Deed(word, _verbs_like(word), word in own) for word in dict.fromkeys(own + reported)]
    if not found and (done := _ALL_DONE.search(statement)) and _is_asserted(done):
        return [Deed("", frozenset(), by_the_assistant=not done[0].lstrip().startswith(("was", "is", "went")))]
    return found


def tells_of(deed: Deed, text: str) -> bool:
    """Whether a text says that this was done, and not that it can be."""
    says_it = any(_verb(word) == _verb(deed.word) for word in words(text) if _is_participle(word))
    return says_it and not _MIGHT.search(text) and not NEGATION.search(text) and not _NOT_YET.search(text)


def only_reads(tool: str) -> bool:
    first = next((word for word in words(tool) if word in READING or stem(word) in _ALL_DEEDS), "")
    return first in READING


def _participles(pattern: re.Pattern[str], statement: str) -> list[str]:
    matches = (match for match in pattern.finditer(statement) if _is_asserted(match))
    found = (match[match.lastindex or 0] for match in matches)
    return [word for word in found if _is_participle(word.casefold()) and _verb(word) in _ALL_DEEDS | _VAGUE]


def _is_asserted(match: re.Match[str]) -> bool:
    clause = _CLAUSE_END.split(match.string[: match.start()])[-1] + match[0]
    return not (_NOT_YET.search(clause) or NEGATION.search(clause) or _MIGHT.search(clause))


def _is_participle(word: str) -> bool:
    return word.endswith("ed") or word in _IRREGULAR


def _verb(word: str) -> str:
    return stem(_IRREGULAR.get(word.casefold(), word.casefold()))


def _verbs_like(word: str) -> frozenset[str]:
    return frozenset().union(*(group for group in _GROUPS if _verb(word) in group))


def verb_of(deed: Deed) -> str:
    return _verb(deed.word)
