"""Takes a language's words for numbers, units, months and parts of the day from CLDR."""

import re
from collections.abc import Iterable, Iterator, Sequence

from babel import Locale
from babel.numbers import format_compact_decimal, get_currency_name, get_decimal_symbol
from babel.units import format_unit
from unicode_rbnf import RbnfEngine

_UNITS = {
    "duration": "millisecond:ms second:sec minute:min hour:h day:day night:night week:wk month:mo year:yr",
    "digital": "byte:byte kilobyte:kb megabyte:mb gigabyte:gb terabyte:tb",
    "mass": "microgram:mcg milligram:mg gram:g kilogram:kg tonne:tonne ounce:oz pound:lb",
    "length": "millimeter:mm centimeter:cm meter:m kilometer:km inch:inch foot:ft yard:yd mile:mi",
    "volume": "milliliter:ml liter:l teaspoon:tsp tablespoon:tbsp gallon:gal",
    "speed": "kilometer-per-hour:km/h mile-per-hour:mph meter-per-second:m/s",
    "power": "watt:w kilowatt:kw megawatt:mw",
    "energy": "kilowatt-hour:kwh",
    "frequency": "hertz:hz kilohertz:khz megahertz:mhz gigahertz:ghz",
    "temperature": "celsius:°c fahrenheit:°f",
    "concentr": "percent:%",
}
"""CLDR's name for each unit, and our symbol."""
_CURRENCIES = "usd eur gbp jpy cny inr chf cad aud hkd mxn brl rub pln aed sar krw sek".split()  # noqa: SIM905
_COUNTS = (1, 2, 3, 5, 11, 100, 1.5)
"""One of each plural form."""
_AFTER_THE_NUMBER = re.compile(r"[\d.,٫]+\s?(\D+)")
_PARTIAL_RULES = ("year", "days", "tens", "with", "financial", "cents")
"""In the names of rule sets that spell only a part of a number, or spell it for one purpose."""


def unit_names(locales: Sequence[Locale]) -> Iterator[tuple[str, str]]:
    """Each way to write a unit after a number, and its symbol. A single letter says too little."""
    for kind, units in _UNITS.items():
        for unit, symbol in (pair.split(":") for pair in units.split()):
            short = (format_unit(n, f"{kind}-{unit}", "short", locale=locales[0]) for n in _COUNTS)
            long = (format_unit(n, f"{kind}-{unit}", "long", locale=locale) for locale in locales for n in _COUNTS)
            yield from ((name, symbol) for name in _names(short) if len(name.rstrip(".")) > 1 and " " not in name)
            yield from ((name, symbol) for name in _names(long))
    for code in _CURRENCIES:
        yield from ((get_currency_name(code.upper(), n, locales[0]), code) for n in _COUNTS)


def scale_names(locales: Sequence[Locale]) -> Iterator[tuple[str, float]]:
    """As "Mio." and "लाख". The first locale's meaning comes last, and so prevails."""
    for locale in reversed(locales):
        for scale in (10**power for power in range(3, 13)):
            for length in ("short", "long"):
                written = [format_compact_decimal(n * scale, format_type=length, locale=locale) for n in (1, 2, 5)]
                if re.match(r"5(?![\d.,]|\s\d)", written[-1]):
                    yield from ((name, scale) for name in _names(written) if len(name) > 1 or not name.isascii())


def month_names(locales: Sequence[Locale]) -> Iterator[tuple[str, int]]:
    for locale in locales:
        for context in ("format", "stand-alone"):
            for width in ("wide", "abbreviated"):
                for month, name in locale.months[context][width].items():
                    yield from ((spelling, month) for spelling in (name, name.rstrip(".॰")))


def weekday_names(locale: Locale, *, short_too: bool) -> Iterator[tuple[str, int]]:
    """Monday is 0."""
    for width in ("wide", "abbreviated") if short_too else ("wide",):
        yield from ((name, day) for day, name in locale.days["format"][width].items() if len(name) > 1)


def day_periods(locale: Locale) -> Iterator[tuple[str, str]]:
    """Each name, and which it is of morning, afternoon, evening, night, noon and midnight."""
    for period, name in locale.day_periods["format"]["wide"].items():
        if period not in ("am", "pm"):
            yield name, period.rstrip("12")


def number_words(code: str, kind: str, numbers: Iterable[int]) -> Iterator[tuple[str, int]]:
    """These numbers in every gender and case. `kind` is "cardinal" or "ordinal"."""
    engine = RbnfEngine.for_language(code)
    wanted = (f"spellout-{kind}", "spellout-numbering") if kind == "cardinal" else f"spellout-{kind}"
    rules = [name for name in engine.rulesets if name.startswith(wanted)]
    rules = [name for name in rules if not any(part in name for part in _PARTIAL_RULES)]
    for number in numbers if rules else ():
        spellings = engine.format_number(number, ruleset_names=rules).text_by_ruleset.values()
        yield from ((spelling, number) for spelling in spellings if not any(map(str.isdigit, spelling)))


def has_decimal_comma(locale: Locale) -> bool:
    return get_decimal_symbol(locale) == ","


def short_date(locale: Locale) -> str:
    """The pattern of a date in digits, such as "dd.MM.yy"."""
    return str(locale.date_formats["short"].pattern)


def _names(amounts: Iterable[str]) -> Iterator[str]:
    return (found[1] for amount in amounts if (found := _AFTER_THE_NUMBER.fullmatch(amount)))
