"""Recognises dates as other languages write them."""

import re
from collections.abc import Mapping
from dataclasses import replace

from upheld.verification.values.locales.lexicon import WORD_END, Lexicon
from upheld.verification.values.notation import Recogniser, Values, any_of
from upheld.verification.values.times import date_value
from upheld.verification.values.value import Value

_DAY, _MONTH, _YEAR = r"[12]\d|3[01]|0?[1-9]", r"1[0-2]|0?[1-9]", r"(?:1[0-9]|2[01])\d\d"
_NO_MORE_DIGITS = r"(?![.,/:-]?\d)"


class Dates:
    """The dates of one language."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        counted = {word: int(n) for word, n in lexicon.cardinals.items() if n in range(1, 32)}
        self._numbers: Mapping[str, int] = lexicon.ordinals | counted
        self._eras = lexicon.table("eras", int)
        self._month_first = not lexicon.short_date.startswith("d")

    def recognisers(self) -> list[Recogniser[Values]]:
        year_first = rf"(?P<year>{_YEAR})(?P<mark>[./-])(?P<month>{_MONTH})(?P=mark)(?P<day>{_DAY})(?![\dT])"
        in_words = self._with_marks() if self._lexicon.is_unspaced else [self._with_a_month_name()]
        return [*in_words, Recogniser(year_first + r"(?!-\w|[./]\d)", self._read_numbered), *self._in_digits()]

    def _with_a_month_name(self) -> Recogniser[Values]:
        """As in "9. Oktober", "1er mars" and "5 de mayo de 2026"."""
        lexicon = self._lexicon
        link = rf"(?:{any_of(lexicon.words('in_a_date'))} ?)?"
        day = rf"(?P<day>{_DAY}|{any_of(self._numbers)})(?:\.|{any_of(lexicon.words('ordinal_endings'))})?"
        month = rf"(?P<month>{any_of(lexicon.months)}){WORD_END}(?: ?[/(] ?{any_of(lexicon.months)}\)?)?"
        year = rf"(?:[,،]? {link}(?P<year>{_YEAR})(?![\d:]|[.,]\d)(?: ?{lexicon.pattern('after_a_year')})?)?"

        def read(match: re.Match[str]) -> Values:
            end = match.end() - (match[0].endswith(".") and match.end() == len(match.string))
            month, day = lexicon.months[match["month"].lower()], self._number(match["day"])
            return [date_value(match.start(), end, month, day, int(match["year"] or 0) or None)]

        return Recogniser(rf"{day}(?: |(?<=\.)){link}{month}{year}", read)

    def _with_marks(self) -> list[Recogniser[Values]]:
        """As in "2026年3月5日至7日" and "令和8年". A month alone is no value, as it is none in English."""
        lexicon, spelled = self._lexicon, any_of(self._numbers)
        digits = any_of(word for word, n in lexicon.cardinals.items() if n in range(10))
        era = rf"(?P<era>{any_of(self._eras)}) ?(?P<reign>\d\d?|{spelled}|元)"
        year = rf"(?:{era}|(?P<year>{_YEAR}|{digits}{{4}})) ?年"
        month = rf"(?P<month>{_MONTH}|{spelled}) ?月"
        day, mark = rf"{_DAY}|{spelled}", any_of(lexicon.words("after_a_day"))
        until = rf"(?: ?(?:[-–~]|{any_of(lexicon.words('to'))}) ?(?P<until>(?P<last>{day}) ?{mark}))?"
        date = rf"(?P<date>(?:{year} ?)?{month} ?(?P<day>{day}) ?(?:{mark}|(?=[-–~至到] ?\d\d? {mark})))"
        return [
            Recogniser(date + until, self._read_range),
            Recogniser(year, self._read_year),
            Recogniser(month, lambda _: ()),
        ]

    def _in_digits(self) -> list[Recogniser[Values]]:
        """As in "09.10.2026", "15/03" and "9.10."."""
        pair = rf"(?P<first>{_DAY})(?P<mark>[./-])(?P<second>{_DAY})"
        with_a_year = (
            rf"(?:(?=\d\d\D\d\d\D\d\d(?!\d)|\d\d?/)|(?=\S{{4,6}}\d{{4}})){pair}(?P=mark)(?P<year>{_YEAR}|\d\d)"
        )
        slashed = r"(?=\d\d?/\d\d|\d\d?/[15679]|\d\d/\d)" if self._month_first else r"(?=\d\d?/(?:0\d|1[0-2]))"
        dotted = r"|(?=\d\d?\.\d\d?\.)" if "." in self._lexicon.short_date else ""
        without_a_year = rf"(?!24/7)(?:{slashed}{dotted}){pair}(?:(?<=\d)(?=\.)(?<!/\d)(?<!/\d\d)\.(?=.))?(?P<year>)"
        return [Recogniser(pattern + _NO_MORE_DIGITS, self._read_digits) for pattern in (with_a_year, without_a_year)]

    def _read_digits(self, match: re.Match[str]) -> Values | None:
        """In the language's order first. With a slash, it may have been copied from a source in the other."""
        first, second, written = int(match["first"]), int(match["second"]), match[0].rstrip(".")
        year = int(match["year"]) + (2000 if len(match["year"]) == 2 else 0) if match["year"] else None
        orders = [(first, second), (second, first)] if self._month_first else [(second, first), (first, second)]
        dates = [date_value(*match.span(), month, day, year) for month, day in orders if month <= 12]
        if not dates or (match["mark"] == "." and second > 12):
            return None
        others = dates[1:] if match["mark"] != "." else []
        if match["mark"] == "." and year:
            others.append(Value(*match.span(), "literal", written))
        elif match["mark"] == ".":
            others.append(Value(*match.span(), "", float(written), float(written)))
            others.append(Value(*match.span(), "clock", first * 60 + second, loose=first <= 12))
        return [replace(dates[0], others=tuple(others), doubtful=not year and len(written) < len("09.10"))]

    def _read_numbered(self, match: re.Match[str]) -> Values:
        return [date_value(*match.span(), int(match["month"]), int(match["day"]), int(match["year"]))]

    def _read_range(self, match: re.Match[str]) -> Values | None:
        month, year = self._number(match["month"]), self._year(match)
        start, end = match.start(), match.start() + len(match["date"].rstrip())
        dates = [date_value(start, end, month, self._number(match["day"]), year)]
        if match["last"]:
            dates.append(date_value(*match.span("until"), month, self._number(match["last"]), year))
        return dates if month <= 12 else None

    def _read_year(self, match: re.Match[str]) -> Values:
        year = float(self._year(match) or 0)
        end = match.end("year") if match["year"] else match.end()
        return [Value(match.start(), end, "", year, year)]

    def _year(self, match: re.Match[str]) -> int | None:
        if match["era"]:
            return self._eras[match["era"]] + (1 if match["reign"] == "元" else self._number(match["reign"])) - 1
        digits = (char if char.isdecimal() else f"{self._lexicon.cardinals[char]:.0f}" for char in match["year"] or "")
        return int("".join(digits) or 0) or None

    def _number(self, written: str) -> int:
        return int(written) if written.isdecimal() else self._numbers[written.lower()]
