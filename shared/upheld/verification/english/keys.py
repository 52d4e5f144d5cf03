"""What the English words of a key or a column's header say about its values."""

import re

from upheld.verification.english.words import vocabulary

MONEY = vocabulary(
    """price cost fee fare amount balance subtotal salary wage rent premium deductible copay deposit refund surcharge
    revenue income profit budget expense payout msrp spend spent mrr arr overdraft tuition"""
)
PERHAPS_MONEY = vocabulary("total tax vat shipping discount tip credit debit charge payment paid due net gross value")
"""Money only beside a currency or other money: a "total" may as well count results."""
MONEY_WITH_DECIMALS = vocabulary("total charge payment due paid")
PRICE_LISTS = vocabulary("price pricing cost fee fare amount balance")
"""The numbers in an object under one of these are money, whatever their own keys."""
NOT_MONEY = vocabulary(
    """count quantity qty number num id code year month day rate ratio score rank level tier version index page seat
    unit item night point mile token percent percentage decimal precision exponent scale"""
)
CURRENCY = vocabulary("currency ccy")
MINOR_UNITS = {"cents": "", "minor": "", "pence": "GBP", "pennies": "", "paise": "INR"}
"""Each with the currency that it implies."""
CURRENCY_NAMES = {"dollars": "USD", "euros": "EUR", "yen": "JPY", "rupees": "INR"}

UNIT = vocabulary("unit units uom")
QUANTITY = vocabulary("amount value quantity qty size weight length duration dose total")
UNIT_SPELLINGS = {
    "pct": "%",
    "percent": "%",
    "percentage": "%",
    "millis": "ms",
    "msec": "ms",
    "secs": "seconds",
    "sec": "seconds",
    "mins": "minutes",
    "hrs": "hours",
    "kmh": "km/h",
    "celsius": "°C",
    "fahrenheit": "°F",
    "kb": "KB",
    "mb": "MB",
    "gb": "GB",
    "tb": "TB",
    "kwh": "kWh",
}
SHORT_UNITS = {
    "s": ("seconds", vocabulary("time timeout duration elapsed latency interval delay wait ttl")),
    "min": ("minutes", vocabulary("time timeout duration elapsed eta interval delay wait prep cook")),
    "h": ("hours", vocabulary("time timeout duration elapsed eta life")),
    "m": ("m", vocabulary("length width height depth distance altitude elevation radius")),
    "in": ("inches", vocabulary("length width height depth size")),
    "g": ("g", vocabulary("weight mass protein fat sugar carbs fibre fiber salt")),
    "l": ("litres", vocabulary("volume capacity")),
    "w": ("W", vocabulary("power output")),
    "c": ("°C", vocabulary("temp temperature high low feelslike")),
    "f": ("°F", vocabulary("temp temperature high low feelslike")),
}
"""Abbreviations that are units only after certain words: `wait_min` is in minutes, and `price_min` is not."""
NOT_UNITS = vocabulary(
    "second minute hour day night week month year decade mo yr gig cup foot yard pound pounds mms mss mls cms"
)
"""A `year` or a `day` says when, not for how long."""
BEFORE_A_PERIOD = vocabulary("per last past next every first one two three four five six nine twelve fiscal")
LINKS = vocabulary("per of in for after before with without at to by on excl incl")
QUALIFIERS = vocabulary(
    "min max minimum maximum limit cap avg average due paid owed remaining left available used charged refunded total"
)
"""Words that may follow the one that says what a key holds, as in `amount_due`."""

MOMENT = vocabulary(
    """at time timestamp ts date datetime epoch created updated modified expires expiry expiration exp iat start end
    since until due deadline sent received sunrise sunset dt"""
)
IDENTIFIER = vocabulary("id uuid guid sku ref reference code number no isbn iban pnr zip zipcode postcode last4 pin")
CONTACT = vocabulary("phone mobile fax tel zip zipcode postcode postal")
"""Identifiers that do not say which record this is."""
NAME = vocabulary(
    "name title subject item product plan model label filename username sku symbol ticker feature service package"
)
VERBATIM = vocabulary("username user login handle file filename path table column function tool repo branch key")
"""Their values are names in a program, and keep their underscores."""
STATE = vocabulary("status state type kind result outcome stage priority role error reason message")
TYPE = vocabulary("type kind")
COLUMNS = vocabulary("columns column cols headers header fields schema")
WEEKDAYS = vocabulary("monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri sat sun")

ZONES = vocabulary("utc gmt est edt cst cdt mst mdt pst pdt cet cest bst jst aest")
ABBREVIATIONS = {
    "addr": "address",
    "amt": "amount",
    "avg": "average",
    "desc": "description",
    "dob": "date of birth",
    "lr": "learning rate",
    "qty": "quantity",
    "txn": "transaction",
    "wd": "weight decay",
}

_SHORT_SCALE = r"(?:[$€£¥]|usd|eur|gbp) ?(?:[mk]|[mb]n|mm)\b"
SCALE = re.compile(rf"\b(?:thousand|million|billion)s?\b|{_SHORT_SCALE}|['’$€£(]000s?\b", re.I)
"""A table's note that its figures are in thousands or the like."""
PERIOD = re.compile(r"\b(?:ended|ending|as of|as at)\b|\d,\Z", re.I)
"""A header that says when the figures are from, as "Years ended August 31," does."""
TOTAL = "total"
AMOUNT = "amount"
SAME_AS = "same as"

YES, NO, UNKNOWN, NONE = "yes", "no", "unknown", "none"
