"""The English words that call for a calculation."""

import re
from enum import Enum, auto

from upheld.verification.english.words import terms, vocabulary, words


class Cue(Enum):
    """What a claim's words say about how its value came about."""

    TOTAL = auto()
    DIFFERENCE = auto()
    RISE = auto()
    FALL = auto()
    CHANGE = auto()
    PRODUCT = auto()
    EACH = auto()
    AVERAGE = auto()
    RATIO = auto()
    PERCENT = auto()
    DISCOUNT = auto()
    SURCHARGE = auto()


_CUE_WORDS = {
    Cue.TOTAL: """total totals totaling totalling totaled subtotal sum altogether combined together overall plus both
        add adds comes amounting cumulative aggregate""",
    Cue.DIFFERENCE: """difference differences minus less fewer more extra additional remaining remain remains
        remainder left leave leaves leaving rest balance owe owes owed outstanding short shortfall exceed exceeds
        cheaper dearer higher lower save saves saving savings net gap after deducted excluding""",
    Cue.RISE: "rise rises rose risen increase increases increased grew grow grown growth up gain gained higher more",
    Cue.FALL: """fall falls fell fallen decrease decreases decreased decline declined drop dropped down reduction
        reduced lower less fewer cheaper shrank off discount save saves saving savings""",
    Cue.CHANGE: "change changes changed movement variance",
    Cue.PRODUCT: "times x each per apiece cost costs pay bill charge total comes",
    Cue.EACH: "each per apiece split divided instalments installments monthly",
    Cue.AVERAGE: "average averages averaged mean",
    Cue.RATIO: "ratio proportion fraction times",
    Cue.PERCENT: "percent percentage proportion share rate margin",
    Cue.DISCOUNT: "off discount discounted coupon promo sale save saves saving savings after",
    Cue.SURCHARGE: "tax taxes vat tip interest fee surcharge markup deposit commission including",
}
_CUES = {cue: vocabulary(listed) for cue, listed in _CUE_WORDS.items()}
_CURRENCY_SIGNS = frozenset("$€£¥₹")
_ONLY_OF_MONEY = vocabulary("additional after overall both rest")
"""Prose uses these too freely for them to suggest a calculation, unless it is about an amount."""
_REFUND = vocabulary("refund refunded back")
"""A refund is often a difference, but a total refund is a sum."""

_IMPLIED_FACTORS = (
    (12, vocabulary("year yearly annual annually")),
    (7, vocabulary("week weekly")),
    (2, vocabulary("both twice double doubled half pair")),
)

SCALES = {"thousand": 1e3, "k": 1e3, "million": 1e6, "m": 1e6, "mn": 1e6, "billion": 1e9, "b": 1e9, "bn": 1e9}
_NOT_AFTER_A_NUMBER = r"(?<!\d)(?<!\d )"
_SCALE_NOTES = {
    1e3: re.compile(rf"{_NOT_AFTER_A_NUMBER}(?:thousand|[$€£'’(] ?000\b|\b000'?s\b|[$€£]k\b)", re.I),
    1e6: re.compile(rf"{_NOT_AFTER_A_NUMBER}million|[$€£] ?mn?\b", re.I),
    1e9: re.compile(rf"{_NOT_AFTER_A_NUMBER}billion|[$€£] ?bn?\b", re.I),
    0.01: re.compile(r"\b(?:in|are|as) (?:[a-z]+ ){0,2}(?<!and )(?:cents|pence|minor (?:currency )?units)\b", re.I),
}

OPERATORS = {"plus": "+", "minus": "-", "less": "-", "times": "*", "x": "*", "multiplied": "*", "divided": "/"}
CLAUSE_END = re.compile(r"[,;] (?=and |but |which |so |leaving )")
EQUALS = r"=|≈|\bequals\b"
NAMES_A_RESULT = frozenset(terms("answer result final approximately about thus hence percent"))
"""Stems that a claim may add to a value, and still only repeat it."""
LABELS = vocabulary("id ids no number code zip postcode phone year last4 four sku version")
"""A field whose key ends so holds a name, however much it looks like a number."""
QUANTITIES = vocabulary("quantity qty count units nights days hours seats guests passengers people")

MONTHS = 12
MONTHLY = vocabulary("month monthly mo")
DAILY = re.compile(r"\bdaily\b|\bper day\b", re.I)
PER_PERIOD = re.compile(r" (?:an?|per) (?:hour|day|night)\b|/")
_COMPARATIVES = "more|less|cheaper|dearer|lighter|heavier|longer|shorter|faster|slower|wider|taller|larger|smaller"
COMPARED = re.compile(rf"(?: (?:a|an|per) \w+)? (?:{_COMPARATIVES}|further|farther)\b")
"""What follows a value that is a difference: "2 kg lighter", "$5 a month less"."""
AT_HAND = vocabulary("available unused spare")
USED_UP = vocabulary("taken used booked spent paid reserved pending redeemed withdrawn sold consumed expired")
"""A field whose key says so is taken from the others to give what is left."""
IN_EXCESS = vocabulary("over above beyond excess extra overtime overage overweight")
BEFORE_A_LIMIT = ("above", "over", "beyond", "more than", "up to", "first", "limit is", "limit of")
OF_AREA = vocabulary("square sq area")
BY = re.compile(r" ?(?:by|x|×) ?")
BOTH_WAYS = re.compile(r"\b(?:each way|both ways|round[ -]trip|there and back)\b", re.I)


def cues(text: str) -> frozenset[Cue]:
    """The calculations that a text speaks of."""
    present = set(words(text))
    if _CURRENCY_SIGNS.isdisjoint(text):
        present -= _ONLY_OF_MONEY
    found = {cue for cue, listed in _CUES.items() if not listed.isdisjoint(present)}
    if Cue.TOTAL not in found and not _REFUND.isdisjoint(present):
        found.add(Cue.DIFFERENCE)
    return frozenset(found)


def implied_factors(text: str) -> list[int]:
    """Numbers that a text uses without writing them, such as the twelve months in "a year"."""
    present = set(words(text))
    return [factor for factor, listed in _IMPLIED_FACTORS if not listed.isdisjoint(present)]


def noted_scales(text: str) -> set[float]:
    """What a text says that bare figures are counted in: "(in thousands)", "€m", "amounts are in cents"."""
    return {scale for scale, note in _SCALE_NOTES.items() if note.search(text)}
