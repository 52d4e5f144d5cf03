"""The English words that numbers, units, dates and times are written with."""

from upheld.verification.english.words import vocabulary

MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
SHORT_MONTHS = {name[:3]: n for n, name in enumerate(MONTHS, 1) if len(name) > 3} | {"Sept": 9}

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen""".split()  # noqa: SIM905
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()  # noqa: SIM905
TENS = {word: 10 * n for n, word in enumerate(_TENS, 2)}
NUMERALS = {word: n for n, word in enumerate(_SMALL)} | TENS
SCALES = {"dozen": 12, "hundred": 100, "thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
SCALES |= {"lakh": 1e5, "crore": 1e7}
ORDINALS = {"first": 1, "third": 3, "fourth": 4, "fifth": 5, "sixth": 6, "seventh": 7, "eighth": 8, "ninth": 9}
"""Without "second", since a thirty-second wait is a duration."""
FRACTIONS = {"half": 0.5, "quarter": 0.25, "third": 1 / 3, "fifth": 0.2}
QUARTERS = {"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3, "fourth": 4, "4th": 4}
NAMED_HOURS = {"noon": 12, "midday": 12, "midnight": 0}

WORKING = ("business", "working")
UNIT_QUALIFIERS = ("calendar", "full", "consecutive", "more", "extra", "additional", "further", "whole")
"""Words that may stand between a number and its unit."""
NAMES_WITH_DIGITS = vocabulary("covid-19 covid19 sars-cov-2 b2b b2c p2p 2fa co2 h2o 24x7")
"""Ordinary words, which a writer may put in other words without changing a fact."""

_UNIT_NAMES = {
    "ms": "millisecond",
    "sec": "second",
    "min": "minute",
    "h": "hr hour",
    "day": "day",
    "night": "night",
    "wk": "week",
    "fortnight": "fortnight",
    "mo": "month",
    "yr": "year",
    "decade": "decade",
    "byte": "byte",
    "kb": "kilobyte",
    "mb": "megabyte",
    "gb": "gigabyte gig",
    "tb": "terabyte",
    "mcg": "microgram",
    "mg": "milligram",
    "g": "gram",
    "kg": "kilo kilogram",
    "tonne": "tonne",
    "oz": "ounce",
    "lb": "pound",
    "mm": "millimeter millimetre",
    "cm": "centimeter centimetre",
    "m": "meter metre",
    "km": "kilometer kilometre",
    "inch": "inch inches",
    "ft": "foot feet",
    "yd": "yard",
    "mi": "mile",
    "ml": "milliliter millilitre",
    "l": "liter litre",
    "tsp": "teaspoon",
    "tbsp": "tablespoon",
    "cup": "cup",
    "qt": "quart",
    "gal": "gallon",
    "km/h": "kph",
    "w": "watt",
    "kw": "kilowatt",
    "mw": "megawatt",
    "%": "percent pct",
    "$": "dollar buck",
    "¢": "cent",
    "eur": "euro",
    "gbp": "quid",
    "pence": "pence",
    "jpy": "yen",
    "cny": "yuan renminbi",
    "inr": "rupee",
    "chf": "franc",
    "pln": "zloty",
    "rub": "rouble ruble",
    "ils": "shekel",
    "thb": "baht",
    "aed": "dirham",
    "ngn": "naira",
}
UNIT_NAMES = {
    spelling: symbol
    for symbol, names in _UNIT_NAMES.items()
    for name in (symbol, *names.split())
    for spelling in ((name, f"{name}s") if len(name) > 1 and name != "rub" else (name,))
} | {
    **dict.fromkeys(["degrees c", "degrees celsius", "celsius"], "°c"),
    **dict.fromkeys(["degrees f", "degrees fahrenheit", "fahrenheit"], "°f"),
    **dict.fromkeys(["fl. oz", "fluid ounce", "fluid ounces"], "fl oz"),
    "per cent": "%",
    "pounds sterling": "gbp",
    "us dollars": "usd",
    "canadian dollars": "cad",
    "australian dollars": "aud",
    "swiss francs": "chf",
}
"""The symbol of each unit that has an English name."""
