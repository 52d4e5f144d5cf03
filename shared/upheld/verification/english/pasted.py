"""English words that tell a transcript or an email from a form, and a wrapped line from a finished one."""

import re

from upheld.verification.english.keys import MONEY, WEEKDAYS
from upheld.verification.english.words import vocabulary

ROLES = vocabulary(
    """speaker agent customer caller client user assistant operator interviewer interviewee host guest moderator
    doctor patient nurse rep representative analyst narrator chair bot human"""
)
NOT_SPEAKERS = (
    vocabulary(
        """q a question answer note nb ps warning caution important tip example step passage source document doc
        context section chapter part act scene page figure table option day week month year date time location
        address phone tel fax email website url from to cc bcc sent subject re title name description summary status
        type category product item model size color colour weight quantity total id code number rating review pro con
        ingredient direction instruction method result conclusion background objective input output error warn info
        debug update action decision agenda attendee present topic reason cause solution symptom hour duration
        credit image photo video caption related watch hint tag author"""
    )
    | MONEY
    | WEEKDAYS
)
"""Labels of facts, in the singular."""
SPEAKING_OF_ONESELF = re.compile(r"\b(?:I|[Mm]y|me)\b(?![./-]\w)|\bi(?:'m|'ll|'ve| am| will)\b")
CONVERSING = re.compile(r"\b(?:I|my|me|we|our|you|your|let's|thanks|yes|yeah|okay|ok|hi|hello)\b|\?", re.I)

SENDER = re.compile(r"\**From:\**[ \t]*(?P<who>\S.*)")
MAIL_HEADER = re.compile(r"^[> *]*(?:Subject|Sent|Cc):", re.M)
ATTRIBUTION = re.compile(r"(?:On (?P<when_and_who>.{6,200})|(?P<who>.{1,80}>)) wrote:")
BEFORE_THE_WRITER = re.compile(r".*(?:\d|day)(?:\s?[AaPp]\.?[Mm]\.?)?(?: UTC| GMT| [A-Z][SD]T)?,?\s")
SIGN_OFF = re.compile(
    r"(?:(?:many )?thanks|thank you|(?:best|kind|warm)(?: regards| wishes)?|regards|cheers|all the best"
    r"|(?:yours )?(?:sincerely|faithfully|truly))[,!]?|--",
    re.I,
)

PAGE_NUMBER = re.compile(r"\bpage \d{1,4}(?: (?:of|/) \d{1,4})?\Z|\Apage \d{1,4}\b|\A- \d{1,4} -\Z", re.I)
NEVER_LAST = vocabulary("the a an of than and or nor your our their its per between")
"""A line that ends in one of these goes on."""
HYPHENATED = vocabulary("non self well full half long short high low third cross all one two three four five six")
"""First halves that keep their hyphen when a line breaks after it."""
