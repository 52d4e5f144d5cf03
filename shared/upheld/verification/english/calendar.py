"""The English words that speak of days, periods and deadlines."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from upheld.verification.english.calendar_sentences import count_of
from upheld.verification.english.words import terms

WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
_WEEKDAY = rf"(?:{'|'.join(WEEKDAYS)}|Mon|Tues?|Wed|Thu|Thurs?|Fri|Sat|Sun)"
WEEKDAY = re.compile(rf"\b(?:{'|'.join(WEEKDAYS)})\b")
WEEKDAY_BEFORE = re.compile(rf"\b({_WEEKDAY})\.?,? (?:the |\()?\Z")
WEEKDAY_AFTER = re.compile(rf"(?: \((?:a )?|,? (?:which |that )?(?:is|was|falls on|fell on) an? |, an? )({_WEEKDAY})\b")
RANGE_OF_DAYS = re.compile(rf"{_WEEKDAY} ?(?:-|–|to|through|until) ?{_WEEKDAY}|\b(?:every|each) {_WEEKDAY}")

_DAYS_FROM_TODAY = {"day after tomorrow": 2, "day before yesterday": -2, "tomorrow": 1, "yesterday": -1}
_DAYS_FROM_TODAY |= {"today": 0, "tonight": 0}
RELATIVE_DAY = re.compile(
    rf"(?<!from )(?<!as of )(?<!before )(?<!after )\b(?:(?P<near>{'|'.join(_DAYS_FROM_TODAY)})\b(?!'s date)"
    rf"|(?P<which>next|this coming|this|last) (?P<weekday>{'|'.join(WEEKDAYS)})\b)",
    re.I,
)
SAME_DAY_LINK = re.compile(rf"(?:,? \(?|,? (?:which |that )?(?:is|was) )(?:{_WEEKDAY},? )?(?:the )?")
"""What stands between two names for one day: "tomorrow, March 9", "March 9 (tomorrow)"."""
HAPPENS = re.compile(r"\b(?:is|due|arriv\w+|ends?|expires?|renews?|starts?|deliver\w+|scheduled for)(?: \w+)? \Z")
"""Before "today", this dates an event. Elsewhere the word is mostly a courtesy."""
STATES_TODAY = re.compile(
    r"\b(?:today(?:'s date)?|current (?:local |utc )?(?:date|time|day)(?:\W?time| and time)?|the date|now|it is now)"
    rf"(?: utc| local)?(?: is|:| =)? (?:{_WEEKDAY},? )?(?:the )?"
    rf"(?:[\d:]+ ?(?:[ap]m )?(?:\w+ )?on (?:{_WEEKDAY},? )?)?\Z",
    re.I,
)
NOT_TODAY = re.compile(r"\b(?:is|are|from|until|by|on|of) (?:now|the date)\W+\Z|(?<![.!?] )(?<!^)\bthe date \Z", re.I)
TELLS_THE_DATE = re.compile(r"\b(?:current (?:date|time|day|datetime)|get (?:date|time|today)|today)$", re.I)
"""The name of a tool."""

ABOUT_A_DEADLINE = re.compile(
    r"\b(?:still|within|eligib\w+|expire[ds]?|window|warranty|covered|overdue|late|passed|past|outside|no longer"
    r"|qualif\w+|deadline|more than|less than|too soon|can|can't|cannot|valid|ended|lapsed)\b",
    re.I,
)
ABOUT_A_LENGTH = re.compile(
    r"\b(?:lasts?|lasted|long|duration|runs?|takes?|took|total|stay|layover|connection|gap|between|apart|later|earlier"
    r"|after|before|that's|that is|for|delayed|late)\b",
    re.I,
)
BOTH_ENDS_COUNT = re.compile(
    r"\b(?:inclusive|leave|holiday|vacation|off|conference|festival|course|trip|event)\b", re.I
)
FIRST_DAY_COUNTS = re.compile(
    r"\binclusive\b|\b(?:including|counting) the day of|\bday of \w+ (?:counts as|is) day", re.I
)
HOLIDAYS = re.compile(r"(?<!no )(?<!no public )(?<!no bank )\bholidays?\b", re.I)
WORKING_DAYS = re.compile(r"\b(?:working|business|workdays)\b", re.I)
AGE_BEFORE = re.compile(r"\b(?:aged?|age of|age is|age:) \Z", re.I)
ABOUT_A_GAP = re.compile(r"\b(?:layover|stopover|connection|connect|gap|break|between|wait|free for)\b", re.I)
ABOUT_A_RENEWAL = re.compile(r"\b(?:renew\w*|next)\b", re.I)
FIRST_OF_NEXT_MONTH = "first of next month"
"""A unit, though not a length."""
RUNS_UNTIL = re.compile(r"\b(?:until|through|to|ends on|expires on|last day\b.{0,40}) \Z", re.I)
LENGTH_OF_A_STAY = re.compile(
    r"\b(?:(?:booked|staying|stay|booking|reservation)(?: is)?(?: for| of)?|that's|that is) \Z"
)
IS_NOW_AGED = re.compile(r"\b(?:is|are|'re|'s)(?: now| currently)? [\w-]+ years old")
CLAUSE_BREAK = re.compile(r";|, (?:and|but|while|whereas|so) ")

_LIMIT_BEFORE = re.compile(
    r"(?:\b(?:within|up to|than|over|under|at least|at most|the last|past|every|per|first) (?:the )?"
    r"|\d ?(?:[-–]|to) ?)\Z",
    re.I,
)
_RANGE_AFTER = re.compile(r" ?(?:[-–]|to) ?\d")
_ANCHOR = re.compile(
    r"(?: ?(?:[-–]|to) ?\d+(?: business| working)? [a-z]+)?"  # The rest of a range.
    r"(?:'?s?'?(?: [a-z]+){1,2}?)??"
    r" (?:(?P<before>before|prior to|ahead of|in advance of)|after|from|of|since|following)"
    r" (?P<event>[^,.;:()]{1,48})"
)
_EARLIER = re.compile(r"'?s?'? (?:early|earlier|in advance|beforehand|ahead|notice|before)\b")
_TO_COME_BEFORE = re.compile(r"\b(?:in|another|have|got) (?:just |only |exactly |about |around |roughly )?\Z", re.I)
_TO_COME_AFTER = re.compile(r" (?:from (?:today|now)|left|remaining|remain|away|to go|until|till)\b", re.I)
_GONE_BEFORE = re.compile(r"\b(?:been(?: \w+){0,3}|overdue by|(?<!at )aged?) \Z", re.I)
_GONE_AFTER = re.compile(r"[ -](?:ago|overdue|past (?:its |the )?due|old|since|have passed)\b", re.I)

_RESTATED = re.compile(r"(?:,| \(| [—–-]|, (?:which|that) (?:is|was)) ?(?:in |just |only |exactly )?")
_FROM_TODAY = re.compile(r" (?:ago|away|from (?:today|now))\b|[.)]|$")

_CYCLES = {"weekly": (1, "wk"), "monthly": (1, "mo"), "quarterly": (3, "mo")}
_CYCLES |= dict.fromkeys(["yearly", "annual", "annually"], (1, "yr"))
_CYCLE = re.compile(rf"\b(?:{'|'.join(_CYCLES)})\b", re.I | re.A)
_NEXT_DAY = re.compile(r"\bthe (?:(?P<working>business|working) )?day(?= (?:after|before) (?!tom|yest))", re.I)
_EXPLAINS_COUNTING = re.compile(r"\b(?:counted|counts|counting|day one)\b", re.I)
_NEXT_MONTH = re.compile(
    r"\b(?:first|1st)(?: day)? of the (?:(?:next|following) month|month(?= (?:following|after)))", re.I
)

_SAME_EVENT = (
    "purchase bought buy order placed sale",
    "delivery delivered receipt received receive",
    "start begin began hire joined commence",
    "end expiry expire expiration finish",
    "dispatch shipped shipment sent",
    "booking booked created made reservation",
    "birth born dob birthday age old",
    "departure depart dep leave flight",
    "arrival arr",
    "due overdue late",
    "invoice issued",
)
_HOTEL_WORDS = ((re.compile(r"check[- ]?in\b", re.I), "arrival"), (re.compile(r"check[- ]?out\b", re.I), "departure"))


def _roots(text: str) -> list[str]:
    return [stem[:5] for stem in terms(text) if stem.isalpha()]


_EVENTS = {root: _roots(names)[0] for names in _SAME_EVENT for root in _roots(names)}
_EMPTY = frozenset(_roots("date day time week month year hour minute utc local scheduled today"))


def topic(text: str) -> frozenset[str]:
    """What a text is about, in a form in which "the delivery date" and "delivered on" agree."""
    for spelling, word in _HOTEL_WORDS:
        text = spelling.sub(word, text)
    return frozenset(_EVENTS.get(root, root) for root in _roots(text)) - _EMPTY


BIRTH, ARRIVAL, DEPARTURE = topic("birth"), topic("arrival"), topic("departure")
BEGINNINGS = topic("start arrival departure from opened pickup")
ENDINGS = topic("end departure arrival to return closed resolved dropoff")


class Tense(Enum):
    """Which side of today a period lies on."""

    TO_COME = auto()
    GONE = auto()


class Anchor(NamedTuple):
    """What a period runs from, as in "30 days after delivery"."""

    direction: int
    event: frozenset[str]


def anchor_after(text: str, end: int) -> Anchor:
    """The anchor of the period that ends here. With none, a period runs forward."""
    if found := _ANCHOR.match(text, end):
        return Anchor(-1 if found["before"] else 1, topic(found["event"]))
    return Anchor(-1 if _EARLIER.match(text, end) else 1, frozenset())


class NamedPeriod(NamedTuple):
    phrase: re.Match[str]
    number: int
    unit: str
    written: str
    is_a_cycle: bool = False


def named_periods(text: str) -> Iterator[NamedPeriod]:
    """Periods that are written without a number: "monthly", "the day after check-in"."""
    if phrase := _CYCLE.search(text):
        number, unit = _CYCLES[phrase[0].casefold()]
        yield NamedPeriod(phrase, number, unit, count_of(number, unit), is_a_cycle=True)
    if (phrase := _NEXT_DAY.search(text)) and not _EXPLAINS_COUNTING.search(text):
        yield NamedPeriod(phrase, 1, "working day" if phrase["working"] else "day", phrase[0].casefold())
    if phrase := _NEXT_MONTH.search(text):
        yield NamedPeriod(phrase, 1, FIRST_OF_NEXT_MONTH, f"the {phrase[0]}")


def is_a_limit(text: str, start: int, end: int) -> bool:
    """Whether the period at `text[start:end]` is a bound or an end of a range, and so no exact length."""
    return bool(_LIMIT_BEFORE.search(text, max(0, start - 20), start) or _RANGE_AFTER.match(text, end))


def tense_of(text: str, start: int, end: int) -> Tense | None:
    """Whether the period at `text[start:end]` is counted from today."""
    before = text[max(0, start - 40) : start]
    if _GONE_AFTER.match(text, end) or _GONE_BEFORE.search(before):
        return Tense.GONE
    if text.startswith(" late", end) and re.search(r"\b(?:is|are|now) \Z", before):
        return Tense.GONE
    is_to_come = _TO_COME_AFTER.match(text, end) or _TO_COME_BEFORE.search(before) or " more " in text[start:end]
    return Tense.TO_COME if is_to_come else None


def names_one_day(text: str, date_end: int, start: int, end: int) -> bool:
    """Whether the period at `text[start:end]` only says again when the date before it is: "May 3, 9 days ago"."""
    return bool(_RESTATED.fullmatch(text, date_end, start) and _FROM_TODAY.match(text, end))


def weekday_number(name: str) -> int:
    """Monday is 0."""
    return [day[:3] for day in WEEKDAYS].index(name[:3].title())


def relative_days(text: str, weekday_today: int) -> Iterator[tuple[re.Match[str], set[int]]]:
    """Each phrase such as "tomorrow", and how many days from today it may mean. People differ on "next Friday"."""
    for phrase in RELATIVE_DAY.finditer(text):
        if phrase["near"]:
            yield phrase, {_DAYS_FROM_TODAY.get(phrase["near"].casefold(), 0)}
            continue
        in_this_week = weekday_number(phrase["weekday"]) - weekday_today
        coming, gone = in_this_week % 7, -(-in_this_week % 7)
        meanings = {"next": {coming or 7, in_this_week + 7}, "last": {gone or -7, in_this_week - 7}}
        yield phrase, meanings.get(phrase["which"].casefold(), {coming, in_this_week})
