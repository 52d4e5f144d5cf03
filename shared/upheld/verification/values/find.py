"""Reads numbers, money, measures, dates, times and identifiers, and compares them by value."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from upheld.verification.values.dates import MONTHS
from upheld.verification.values.units import MONEY, UNITS, Unit


@dataclass(frozen=True, slots=True)
class Value:
    """One value, at `text[start:end]`."""

    start: int
    end: int
    dimension: str
    """A unit's dimension, "date", "clock", "literal", "money" in an unknown currency, or "" for a bare number."""
    amount: float | str
    """In the dimension's base unit."""
    figure: float | None = None
    """The number as written, which is all that a bare number can be compared with."""
    loose: bool = False
    """A time with no am or pm, or a value that the text calls approximate."""
    year: int | None = None
    """A date's year, if the text gives it. The date's amount is 100 for each month after January, plus the day."""
    zone: str | None = None
    """A clock time's zone as written after it: an IANA name, an abbreviation or an offset."""
    noun: str = ""
    """What a bare number counts or labels, as in "2 bags" and "shelf 2"."""

    @property
    def keys(self) -> tuple[str, ...]:
        """Search terms that equal values share."""
        amount = self.amount if isinstance(self.amount, str) else f"{self.amount:.9g}"
        dimension = "money" if self.dimension in MONEY else self.dimension
        return (f"#{dimension}{amount}", *(f"#{n:.9g}" for n in (self.figure, self.year) if n is not None))


_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen""".split()  # noqa: SIM905
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()  # noqa: SIM905
_NUMERALS = {word: n for n, word in enumerate(_SMALL)} | {word: 10 * n for n, word in enumerate(_TENS, 2)}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
_SCALES |= {"lakh": 1e5, "crore": 1e7}
_ORDINALS = {"first": 1, "third": 3, "fourth": 4, "fifth": 5, "sixth": 6, "seventh": 7, "eighth": 8, "ninth": 9}
"""Without "second", since a thirty-second wait is a duration."""
_SHORT_SCALES = {"k": 1e3, "m": 1e6, "mn": 1e6, "b": 1e9, "bn": 1e9}
_FRACTIONS = {"half": 0.5, "quarter": 0.25, "third": 1 / 3, "fifth": 0.2, "½": 0.5, "¼": 0.25, "¾": 0.75}


def _any_of(options: Sequence[str]) -> str:
    return "(?:" + "|".join(map(re.escape, sorted(options, key=len, reverse=True))) + ")"


_MONTH = "(?-i:" + _any_of([*MONTHS, *(month[:3] for month in MONTHS), "Sept"]) + r")\b\.?"
_DAY = r"(?:[12]\d|3[01]|0?[1-9])"
_YEAR = r"(?:1[5-9]|2[01])\d\d\b(?![:.,]\d)"
_NUMERAL, _SCALE, _UNIT = _any_of([*_NUMERALS]), _any_of([*_SCALES]), _any_of([*UNITS])
_HOUR = rf"(?:1[0-2]|[1-9]|{_any_of(_SMALL[1:13])})\b"
_SPAN_OF_TIME = r"(?:hour|day|week|fortnight|month|year|decade)\b"
_VALUE = re.compile(
    rf"""(?<![\w.])(?:
      (?P<literal>https?://[^\s<>"`)\]]{{1,400}} | [\w.+-]{{1,64}}@[\w-]{{1,64}}\.[\w.-]{{1,64}}
        | (?:[a-z][\w-]{{1,40}}\.){{1,4}}[a-z]{{2,12}}/[^\s<>"`)\]]{{0,400}} | (?<!-)--[a-z][\w-]{{1,60}}
        | v?\d{{1,4}}(?:\.\d{{1,4}}){{2,4}} | \+?\d{{1,4}}(?:-\d{{3,4}}){{2,4}} | \(\d{{3}}\)\ ?\d{{3}}-\d{{4}}
        | (?!(?:usd|eur|gbp)\d|(?-i:[A-Z]?[a-z]{{3,}}-))[a-z]{{1,12}}[-_]?\d[\w-]{{0,40}}(?:\.\d{{1,4}})?)
    | (?P<month>{_MONTH})\ (?:the\ )?(?P<day>{_DAY})(?:st|nd|rd|th)?\b(?![:.,]\d)(?:,?\ (?P<year>{_YEAR}))?
    | (?P<day_first>{_DAY})(?:st|nd|rd|th)?\ (?:of\ )?(?P<month_last>{_MONTH})(?:,?\ (?P<year_last>{_YEAR}))?
    | (?P<hour>[01]?\d|2[0-4])(?:(?:[:.](?P<minute>[0-5]\d))?\ ?
                                 (?P<half>[ap](?:\.m\b\.?|m\b)|in\ the\ (?:morning|afternoon|evening))
                               | :(?P<minute_only>[0-5]?\d)(?::[0-5]\d)?(?!\d))
    | (?P<part>half(?=\ past)|quarter)\ (?P<side>past|to)\ (?P<of_hour>{_HOUR})(?!\ {_UNIT}\b)
    | (?P<feet>\d)'\ ?(?P<inches>1[01]|\d)"
    | (?P<hours>\d{{1,2}})h(?P<minutes>[0-5]\d)(?:m(?:ins?)?)?\b
    | (?P<pence>\d\d?)(?-i:p)\b
    | (?P<tens>{_any_of(_TENS)})-(?P<ordinal>{_any_of([*_ORDINALS])})\b
    | (?P<noon>noon|midday|midnight)\b
    | (?:(?P<currency>(?:US)?[$€£¥₹]|(?:usd|eur|gbp|jpy|inr))\ ?)?
      (?: (?P<over>\d{{1,2}}\ )?(?P<above>[1-7])/(?P<below>[2348])\b(?!/)
        | (?P<parts>two|three|four)[\ -](?P<of_parts>third|quarter|fifth)s\b(?:\ of\ an?(?=\ {_UNIT}\b))?
        | (?P<continental>(?:\d{{1,3}}(?:\.\d{{3}}){{1,6}}|(?<!,)\d{{1,9}}),\d\d?)(?!\d|,\d)
          (?(currency)|(?=\ ?{_UNIT}(?!\w)))
        | (?P<digits>(?:(?<![\w%)-])[-−])?
            (?:\d{{1,3}}(?:,\d\d){{0,3}}(?:,\d{{3}}){{1,6}}(?!\d) | \d{{1,3}}(?:\ \d{{3}}){{0,3}}\ 000\b
              | \d{{1,24}} | (?=\.\d))(?:\.\d{{1,12}})?)
          (?:st\b|nd\b|rd\b|th\b|(?P<short>k|\ ?[mb]n|(?-i:M)|(?(currency)[mb]|(?!)))\b)?
        | (?P<spelled>(?:{_NUMERAL}|a\ {_SCALE})\b(?:[\ -](?:(?<=hundred\ )and\ )?(?:{_NUMERAL}|{_SCALE})\b){{0,8}})
        | (?:a\ )?(?P<fraction>half|quarter(?=\ of)|(?<=a\ )(?:third|fifth)(?=\ of)|[½¼¾])
          (?:(?:\ of)?(?:\ an?)?(?=\ {_UNIT}\b))?(?!\w)
        | (?P<article>an?)(?=\ {_SPAN_OF_TIME}))
      (?P<and_half>\ and\ a\ half|½)?(?:\ (?P<scale>{_SCALE})\b)?
      (?:[\ -]?(?:(?:business|working|calendar|full)[\ -])?(?!(?-i:[A-Z]\ [A-Z]))(?P<unit>{_UNIT})(?!\w)
         (?P<half_more>\ and\ a\ half)?)?
    )""",
    re.I | re.X,
)
_RANGE = re.compile(r" ?(?:-|–|—|to|or|and) ?")
_HEDGE = re.compile(r"(?:about|around|approx\w*\.?|roughly|nearly|almost|some|over|under|than|~) ?\Z", re.I)
_BEFORE_A_RATE = re.compile(rf"(?:\d\S*|\b(?:once|twice|times|{_UNIT})) \Z", re.I)
_BARE = Unit("", 1)


def find_values(text: str) -> list[Value]:
    """The values of a sentence, in order."""
    matches = list(_VALUE.finditer(text))
    twenty_four_hours = any(m["minute_only"] and (int(m["hour"]) > 12 or m["hour"][0] == "0") for m in matches)
    values: list[Value] = []
    for value in (value for match in matches for value in _read(match, twenty_four_hours)):
        if values and _continues(text, values[-1], value):
            whole = values.pop()
            value = replace(whole, end=value.end, amount=float(whole.amount) + float(value.amount), figure=None)
        values.append(value)
    # In "6 to 8 days", the 6 is days too.
    for i in range(len(values) - 1):
        low, high = values[i], values[i + 1]
        if not low.dimension and low.figure is not None and _RANGE.fullmatch(text, low.end, high.start):
            if high.dimension == "clock" and 1 <= low.figure <= 12:
                values[i] = replace(low, dimension="clock", amount=low.figure * 60, figure=None, loose=True)
            elif high.figure and high.dimension != "temperature" and low.figure < high.figure:
                size = float(high.amount) / high.figure
                values[i] = replace(low, dimension=high.dimension, amount=low.figure * size)
    return values


def same(a: Value, b: Value) -> bool:
    """Whether the stated `b` bears out the claimed `a`, allowing for rounding only where a unit was converted."""
    if isinstance(a.amount, str) or isinstance(b.amount, str):
        return a.amount == b.amount
    if b.dimension == "date" and not a.dimension:
        return a.amount == b.year
    if a.dimension == b.dimension == "date":
        return a.amount == b.amount and (a.year == b.year or None in (a.year, b.year))
    if "money" in (a.dimension, b.dimension) and {a.dimension, b.dimension} <= MONEY:
        return math.isclose(a.amount, b.amount)
    if a.dimension != b.dimension:
        bare = "" in (a.dimension, b.dimension) or {a.dimension, b.dimension} == {"sterling", "mass"}
        return bare and a.figure is not None and (a.figure == b.figure or math.isclose(a.amount, b.amount))
    if a.dimension == "clock":
        return (a.amount - b.amount) % (720 if a.loose or b.loose else 1440) == 0
    converted = a.figure and b.figure and not math.isclose(a.amount / a.figure, b.amount / b.figure)
    return math.isclose(a.amount, b.amount, rel_tol=0.025 if converted and a.dimension not in MONEY else 1e-12)


def near(claimed: Value, stated: Value) -> bool:
    """Whether a value that is called approximate is close to a stated one."""
    if not claimed.loose or claimed.figure is None or stated.figure is None:
        return False
    return claimed.dimension == stated.dimension and math.isclose(
        float(claimed.amount), float(stated.amount), rel_tol=0.1
    )


def restate(text: str, values: Sequence[Value], claim: str, claimed: Sequence[Value]) -> str:
    """Write the values of `text` as the claim writes equal ones, so that the model need do no arithmetic."""
    twelve_hours = any(v.dimension == "clock" and (v.loose or not claim[v.end - 1].isdigit()) for v in claimed)
    for value in reversed(values):
        written = text[value.start : value.end]
        twin = next((other for other in claimed if other.dimension == value.dimension and same(other, value)), None)
        if twin and twin.year == value.year and not (value.dimension == "clock" and twin.loose):
            theirs = claim[twin.start : twin.end]
            # Words such as "business" qualify a value, and the low end of a range has no unit of its own.
            if value.dimension in ("", "date", "clock") or (_is_plain_measure(written) and _is_plain_measure(theirs)):
                written = theirs
        elif value.dimension == "clock" and twelve_hours and not value.loose:
            hour, minute = divmod(int(value.amount), 60)
            written = f"{hour % 12 or 12}{f':{minute:02}' if minute else ''} {'am' if hour % 24 < 12 else 'pm'}"
        text = text[: value.start] + written + text[value.end :]
    return text


def _continues(text: str, first: Value, second: Value) -> bool:
    """Whether two values are one in two units: "2 h 45 min", "5 feet and 3 inches"."""
    if first.dimension != second.dimension or not first.dimension or not first.figure or not second.figure:
        return False
    smaller_unit = float(second.amount) < float(first.amount) / first.figure
    return smaller_unit and first.dimension not in MONEY and text[first.end : second.start] in (" ", " and ")


def _is_plain_measure(written: str) -> bool:
    match = _VALUE.match(written)
    has_unit = match is not None and bool(match["unit"] or match["currency"] or match["fraction"])
    return has_unit and not re.search("business|working", written, re.I)


def _read(match: re.Match[str], twenty_four_hours: bool) -> Iterator[Value]:
    start, end = match.span()
    if literal := match["literal"]:
        literal = literal.rstrip(".,;:!?'*")
        key = re.sub(r"^(?:https?://(?:www\.)?|v(?=\d))|/$|(?<=[a-z])[-_](?=\d)", "", literal.casefold())
        yield Value(start, start + len(literal), "literal", re.sub(r"^\((\d+)\) ?", r"\1-", key))
    elif month := match["month"] or match["month_last"]:
        number = [m[:3] for m in MONTHS].index(month[:3])
        year = int(match["year"] or match["year_last"] or 0) or None
        yield Value(start, end, "date", number * 100 + int(match["day"] or match["day_first"]), year=year)
    elif match["hour"]:
        hour = int(match["hour"])
        if half := match["half"]:
            hour = hour % 12 + (0 if half[0] in "aA" or half.endswith("morning") else 12)
        minutes = hour % 24 * 60 + int(match["minute"] or match["minute_only"] or 0)
        yield Value(start, end, "clock", minutes, loose=not half and not twenty_four_hours)
    elif hour_named := match["of_hour"]:
        minutes = (30 if match["part"].casefold() == "half" else 15) * (-1 if match["side"].casefold() == "to" else 1)
        yield Value(start, end, "clock", 60 * _number(hour_named) + minutes, loose=True)
    elif match["feet"]:
        yield Value(start, end, "length", (12 * int(match["feet"]) + int(match["inches"])) * UNITS["inch"].size)
    elif match["hours"]:
        yield Value(start, end, "duration", 3600 * int(match["hours"]) + 60 * int(match["minutes"]))
    elif pence := match["pence"]:
        yield Value(start, end, "sterling", int(pence) / 100, int(pence))
    elif noon := match["noon"]:
        yield Value(start, end, "clock", 0 if noon.casefold() == "midnight" else 720)
    elif (figure := _figure(match)) is not None:
        name = (match["currency"] or match["unit"] or "").casefold()
        unit = UNITS.get(name.replace("us$", "$"), Unit("share", 1) if match["fraction"] or match["parts"] else _BARE)
        if match["currency"] and match["unit"]:
            end = match.start("unit") - 1 if match.string[match.start("unit") - 1] in " -" else match.start("unit")
        hedged = _HEDGE.search(match.string, max(0, start - 16), start) is not None
        yield Value(start, end, unit.dimension, (figure - unit.zero) * unit.size, figure, hedged)


def _figure(match: re.Match[str]) -> float | None:
    """The number that a match spells, or None where the words only look like one: "no one", "$5 a day"."""
    if digits := match["digits"]:
        figure = float(digits.replace(",", "").replace(" ", "").replace("−", "-"))
    elif digits := match["continental"]:
        figure = float(digits.replace(".", "").replace(",", "."))
    elif match["tens"]:
        figure = _number(match["tens"]) + _ORDINALS.get(match["ordinal"].casefold(), 0)
    elif match["parts"]:
        figure = _number(match["parts"]) * _FRACTIONS.get(match["of_parts"].casefold(), 0)
    elif match["above"]:
        figure = int(match["over"] or 0) + int(match["above"]) / int(match["below"])
    elif match["fraction"]:
        figure = _FRACTIONS.get(match["fraction"].casefold(), 0)
    elif match["article"]:
        if _BEFORE_A_RATE.search(match.string, max(0, match.start() - 16), match.start()):
            return None
        figure = 1
    elif (spelled := (match["spelled"] or "").casefold()) == "one" and not match["unit"] and not match["scale"]:
        return None
    else:
        figure = _spelled_number(spelled)
    figure += 0.5 if match["and_half"] or match["half_more"] else 0
    return (
        figure
        * _SHORT_SCALES.get((match["short"] or "").strip().casefold(), 1)
        * _SCALES.get((match["scale"] or "").casefold(), 1)
    )


def _number(word: str) -> float:
    return int(word) if word.isdecimal() else _NUMERALS.get(word.casefold(), 0)


def _spelled_number(spelled: str) -> float:
    total = group = 0.0
    for word in re.split(r"[ -]", spelled):
        if word not in _SCALES:
            group += _NUMERALS.get(word, 0)
        elif _SCALES[word] <= 100:
            group = (group or 1) * _SCALES[word]
        else:
            total, group = total + (group or 1) * _SCALES[word], 0
    return total + group
