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
_IRREGULAR = {
    "sent": "send",
    "told": "notify",
    "resent": "resend",
    "paid": "pay",
    "made": "make",
    "bought": "buy",
    "held": "hold",
}
_IRREGULAR |= {"frozen": "freeze", "froze": "freeze", "unfrozen": "unfreeze", "withdrawn": "withdraw", "ran": "run"}
_IRREGULAR |= {"withdrew": "withdraw", "set": "set", "reset": "reset", "put": "put"}
_GROUPS = [frozenset(map(stem, verbs.split())) for verbs in _DEEDS]
_ALL_DEEDS = frozenset().union(*_GROUPS)
_VAGUE = frozenset(map(stem, ["process", "complete", "confirm", "finalize", "finalise", "sort", "handle"]))
_READING = vocabulary(
    """get list search find read check lookup look view show fetch query retrieve browse calculate compute
    describe count estimate quote track status info details history"""
)
"""A tool whose name has one of these, and no deed before it, changes nothing."""
_THINKING = vocabulary("think thinking sequentialthinking scratchpad reflect reasoning")

_ADVERBS = r"(?:(?:just|also|now|already|successfully|then|all|both|(?:gone|went) ahead and|\w+ly) )*"
_BY_ME = re.compile(rf"\bI(?:'ve| have)? {_ADVERBS}(\w+)")
_BY_US = re.compile(rf"\bwe(?:'ve| have) {_ADVERBS}(\w+)", re.I)
_AND_THEN = re.compile(rf"(?:,| and) {_ADVERBS}(\w+)", re.I)
_PASSIVE = re.compile(rf"(?:\b(?:has|have)|'s|'ve) {_ADVERBS}been {_ADVERBS}(\w+)", re.I)
_STATE = re.compile(rf"(?:\b(?:is|are|was|were)|'re|'s) {_ADVERBS}(\w+)", re.I)
_BARE = re.compile(r"^\W*(?:successfully )?(\w+) |\b(\w+) successfully\b|\b(\w+)[.!]?$", re.I)
_ALL_DONE = re.compile(
    r"^\W*(?:all )?(?:done|sorted)(?! \w)"
    r"|\b(?:that|it|this|everything)(?:'s| is| has been|'s been) (?:all |now )*"
    r"(?:done|sorted|taken care of)(?! by| with| in| on| via| at| through| from)"
    r"|\b(?P<outcome>(?:went|gone) through|(?:was|is) (?:successful|complete))\b",
    re.I,
)
_NO_DEED = re.compile(
    r"(?:check|look|review|locat|retriev|verifi|not|notic|search|identifi|receiv|includ|list|mention|provid"
    r"|explain|outlin|summari[sz]|ask|us|tri|attempt|encounter|assum|calculat|miss|want|examin|pull|gather|highlight"
    r"|extract|analy[sz]|compar|access|inspect|brows|consult|stat|suggest|recommend|describ|learn|help|proceed)ed\b"
    r"|logged in|made (?:an? (?:mistake|error|note)|sure)|ran into|put together|set (?:out|to)|based",
    re.I,
)
"""Reading, thinking and talking take no tool that changes anything."""
_REPORTS = re.compile(r"\b(?:was|were|been|already)\b|: \w+ed\b")
_SUCCESSFULLY = "uccessfully"
_NOT_YET = re.compile(r"\b(?:if|once|when|until|after|before|unless|whether|as soon as|make sure|ensure)\b", re.I)
_CLAUSE_END = re.compile(r"[,;:—]| but | and ")
_MIGHT = re.compile(r"\b(?:can|could|may|might|will|would|should|must|to|cannot)(?: \w+)? be\b", re.I)

FAILURE = re.compile(
    r"\b(?:\w*errors?|\w*exception|traceback|fail(?:s|ed|ure)?|denied|declined|rejected|refused|forbidden|invalid"
    r"|unauthori[sz]ed|unavailable|unable|unsuccessful|cannot|can't|could ?n[o']t|time[d ]*out|aborted|conflict"
    r"|not (?:found|allowed|permitted|possible|eligible|authori[sz]ed)|insufficient|bad (?:request|gateway)"
    r"|too many requests|dry.run)\b",
    re.I,
)
NO_FAILURE = re.compile(r"\b(?:no|0|zero|without) (?:errors?|fail\w*)|\b(?:errors?|fail\w*)[:=] ?(?:0|none|no)\b", re.I)
ALREADY = "already"
SUCCESS_KEYS = vocabulary("ok success successful succeeded done completed accepted")
ERROR_KEYS = vocabulary("error errors err exception failure failed fault")
ERROR_DETAILS = vocabulary("message msg code reason type description detail details text")
STATUS_KEYS = vocabulary("status state result outcome code")


class Deed(NamedTuple):
    """Something that a claim says was done."""

    word: str
    """As the claim has it. Empty for "Done!"."""
    by_the_assistant: bool
    """It says "I have"."""
    is_news: bool
    """It says that, or "it has been", where "it was" may only report a record."""

    @property
    def verb(self) -> str:
        return _verb(self.word)

    @property
    def verbs(self) -> frozenset[str]:
        """The stems that a tool which does it may be named by."""
        return frozenset().union(*(group for group in _GROUPS if self.verb in group))

    @property
    def is_known(self) -> bool:
        """It surely takes a tool."""
        return not self.word or self.verb in _ALL_DEEDS | _VAGUE


def deeds(statement: str) -> list[Deed]:
    """What a statement says was done. A condition, a denial or a question says nothing of the kind."""
    # "I confirmed your address" only reads, where "your booking is confirmed" tells of a deed.
    own = [word for word in _participles(_BY_ME, statement) if word != "confirmed"]
    if statement.endswith("?") and not own:
        return []
    own += _participles(_AND_THEN, statement) if own else []
    news = own + _participles(_BY_US, statement) + _participles(_PASSIVE, statement)
    states = _participles(_STATE, statement) + _participles(_BARE, statement)
    found = [Deed(word, word in own, word in news or _SUCCESSFULLY in statement) for word in news + states]
    found = [deed for deed in dict.fromkeys(found) if deed.is_known or (deed.is_news and deed.word in news)]
    if not found and (done := _ALL_DONE.search(statement)) and _is_asserted(done):
        return [Deed("", by_the_assistant=done["outcome"] is None, is_news=True)]
    return found


def clause_of(deed: Deed, statement: str) -> str:
    """The part of a statement that says this was done."""
    return next((clause for clause in _CLAUSE_END.split(statement) if deed.word in clause), statement)


def tells_of(deed: Deed, text: str, *, among_rules: bool) -> bool:
    """Whether a text says that this was done, and not that it can be. A rule names deeds that nobody has done."""
    if among_rules and not _REPORTS.search(text):
        return False
    says_it = any(_verb(word) == deed.verb for word in words(text) if _is_participle(word))
    return says_it and not _MIGHT.search(text) and not NEGATION.search(text) and not _NOT_YET.search(text)


def verbs_in(tool: str) -> frozenset[str]:
    """The deeds in a tool's name. "orders" is a noun."""
    return frozenset(stem(word) for word in words(tool) if not word.endswith("s")) & _ALL_DEEDS


def only_reads(tool: str) -> bool:
    first = next((word for word in words(tool) if word in _READING or verbs_in(word)), "")
    return first in _READING


def denies(deed: Deed, key: str) -> bool:
    """Whether a false flag with this key, such as "sent", says that the deed was not done."""
    return _is_participle(key) and _verb(key) in deed.verbs


def is_a_scratchpad(tool: str) -> bool:
    return not _THINKING.isdisjoint(words(tool))


def is_a_deed_done(key: str) -> bool:
    """Whether a flag with this key, such as "updated", says that a call took effect."""
    return _is_participle(key) and _verb(key) in _ALL_DEEDS


def _participles(pattern: re.Pattern[str], statement: str) -> list[str]:
    matches = [match for match in pattern.finditer(statement) if _is_asserted(match)]
    found = (
        match[match.lastindex or 0]
        for match in matches
        if not _NO_DEED.match(statement, match.start(match.lastindex or 0))
    )
    return [word for word in found if _is_participle(word.casefold())]


def _is_asserted(match: re.Match[str]) -> bool:
    clause = _CLAUSE_END.split(match.string[: match.start()])[-1] + match[0]
    return not (_NOT_YET.search(clause) or NEGATION.search(clause) or _MIGHT.search(clause))


def _is_participle(word: str) -> bool:
    return (word.endswith("ed") and not word.endswith("eed")) or word in _IRREGULAR


def _verb(word: str) -> str:
    return stem(_IRREGULAR.get(word.casefold(), word.casefold()))
