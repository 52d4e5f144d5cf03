"""How English writes values, with recognisers for those that it spells in words."""

import re

from upheld.verification.english import value_words as words
from upheld.verification.english.nouns import noun_of
from upheld.verification.values.notation import Figure, Notation, Recogniser, Values, any_of
from upheld.verification.values.units import BY_SYMBOL, SYMBOLS
from upheld.verification.values.value import Value
from upheld.verification.values.zones import ZONE

_SYMBOLS = SYMBOLS | words.UNIT_NAMES
UNITS = {spelling: BY_SYMBOL[symbol] for spelling, symbol in _SYMBOLS.items()}
"""By every English spelling, in lower case."""

_NUMERAL, _SCALE, _UNIT = any_of(words.NUMERALS), any_of(words.SCALES), any_of(UNITS)
_OF_A_UNIT = rf"(?:(?: of)?(?: an?)?(?= {_UNIT}\b))?"
_SPELLED = rf"(?:{_NUMERAL}|a {_SCALE})\b(?:[ -](?:(?<=hundred )and )?(?:{_NUMERAL}|{_SCALE})\b){{0,8}}"
_SPELLED_ORDINAL = rf"({any_of(words.TENS)})-({any_of(words.ORDINALS)})\b"
_ONE_PART = rf"(?:a )?(half|quarter(?= of)|(?<=a )(?:third|fifth)(?= of)){_OF_A_UNIT}(?!\w)"
_SEVERAL_PARTS = rf"(two|three|four)[ -](third|quarter|fifth)s\b{_OF_A_UNIT}"
_ONE_PERIOD = r"an?(?= (?:hour|day|week|fortnight|month|year|decade)\b)"
_HOUR = any_of([*map(str, range(1, 13)), *(word for word, n in words.NUMERALS.items() if 1 <= n <= 12)])
_PAST_OR_TO = rf"(half(?= past)|quarter) (past|to) ({_HOUR})\b(?! {_UNIT}\b)"
_NAMED_HOUR = rf"((?:12 )?({any_of(words.NAMED_HOURS)}))\b(?: ({ZONE}))?"
_QUARTER = rf"({any_of(words.QUARTERS)})[ -]quarter\b"
_BEFORE_A_RATE = re.compile(rf"(?:\d\S*|\b(?:once|twice|times|{_UNIT})) \Z", re.I)
_MEASURE_FOLLOWS = re.compile(
    rf"(?: and a half)?[ -](?:{any_of([*words.WORKING, 'calendar', 'full'])} )?{_UNIT}\b", re.I
)


def _read_spelled(match: re.Match[str]) -> Figure | None:
    spelled = match[0].casefold()
    if spelled == "one" and not _MEASURE_FOLLOWS.match(match.string, match.end()):  # "No one knows."
        return None
    total = group = 0.0
    for word in re.split(r"[ -]", spelled):
        if word not in words.SCALES:
            group += words.NUMERALS.get(word, 0)
        elif words.SCALES[word] <= 100:
            group = (group or 1) * words.SCALES[word]
        else:
            total, group = total + (group or 1) * words.SCALES[word], 0
    return Figure(total + group)


def _read_spelled_ordinal(match: re.Match[str]) -> Figure:
    return Figure(words.TENS[match[1].casefold()] + words.ORDINALS[match[2].casefold()], is_ordinal=True)


def _read_one_part(match: re.Match[str]) -> Figure:
    return Figure(words.FRACTIONS[match[1].casefold()], is_fraction=True)


def _read_several_parts(match: re.Match[str]) -> Figure:
    return Figure(words.NUMERALS[match[1].casefold()] * words.FRACTIONS[match[2].casefold()], is_fraction=True)


def _read_one_period(match: re.Match[str]) -> Figure | None:
    """The "a" of "within a day", but not of "$5 a day"."""
    is_a_rate = _BEFORE_A_RATE.search(match.string, max(0, match.start() - 16), match.start())
    return None if is_a_rate else Figure(1)


def _read_past_or_to(match: re.Match[str]) -> Values:
    part, side, hour = (group.casefold() for group in match.groups())
    minutes = 60 * words.FRACTIONS[part] * (-1 if side == "to" else 1)
    return [Value(*match.span(), "clock", 60 * (words.NUMERALS.get(hour) or int(hour)) + minutes, loose=True)]


def _read_named_hour(match: re.Match[str]) -> Values:
    return [Value(*match.span(1), "clock", 60 * words.NAMED_HOURS[match[2].casefold()], zone=match[3])]


def _read_quarter(match: re.Match[str]) -> Values:
    return [Value(*match.span(), "quarter", f"q{words.QUARTERS[match[1].casefold()]}")]


ENGLISH = Notation(
    months={name: n for n, name in enumerate(words.MONTHS, 1)}
    | {name + dot: n for name, n in words.SHORT_MONTHS.items() for dot in ("", ".")},
    before_day="the ",
    before_month="of ",
    ordinal_ending="st|nd|rd|th",
    before_noon=r"a\.m\b\.?|am\b|in the morning",
    after_noon=r"p\.m\b\.?|pm\b|in the (?:afternoon|evening)",
    units=_SYMBOLS,
    scales=words.SCALES,
    working=words.WORKING,
    unit_qualifiers=words.UNIT_QUALIFIERS,
    and_a_half="and a half",
    hedge=r"about|around|approx\w*\.?|roughly|nearly|almost|some|over|under|than|~",
    last_digits=r"end(?:ing|s)(?: in| with)?:?|\*\*|••",
    range_link=r" ?(?:-|–|—|to|or|and) ?",
    sum_link=r" (?:and )?",
    names_with_digits=words.NAMES_WITH_DIGITS,
    figures=[
        Recogniser(_SPELLED_ORDINAL, _read_spelled_ordinal),
        Recogniser(_SEVERAL_PARTS, _read_several_parts),
        Recogniser(_SPELLED, _read_spelled),
        Recogniser(_ONE_PART, _read_one_part),
        Recogniser(_ONE_PERIOD, _read_one_period),
    ],
    phrases=[
        Recogniser(_PAST_OR_TO, _read_past_or_to),
        Recogniser(_NAMED_HOUR, _read_named_hour),
        Recogniser(_QUARTER, _read_quarter),
    ],
    opening_words=[*words.NUMERALS, *words.FRACTIONS, *words.NAMED_HOURS, *words.QUARTERS, "a", "an"],
    noun_of=noun_of,
)
