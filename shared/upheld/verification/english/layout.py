"""The words that give an answer its layout: tags, keys, table headers and the headings of reference lists."""

import re

from upheld.verification.english.words import vocabulary, words

REASONING_TAGS = vocabulary("think thinking thought thoughts reasoning reflection scratchpad inner_monologue")
ASPECT_HEADERS = vocabulary(
    """aspect attribute benefit capability characteristic criteria criterion detail factor feature features field key
    limit metric property spec specification"""
)
"""Over a first column that lists aspects, where the other columns are the things that have them."""
VALUE_HEADERS = vocabulary("value values detail details info information")
YES_OR_NO = vocabulary("yes no")
REPLY_KEYS = vocabulary("answer response reply message text content output")
"""Keys that only say that their value is the answer."""
CITING_KEYS = frozenset({"source", "sources", "source id", "source ids", "citation", "citations", "references"})
REFERENCES = re.compile(
    r"\W*(?:sources?(?: used| cited)?|references|citations?|footnotes|bibliography|works cited)(?::\s*|\W*\Z)",
    re.I,
)
"""How a list of references starts. "Reference:" is left out, since a booking has one."""
LOCATOR = re.compile(
    r"(?:\b(?:pp?|pages?|sections?|sec|chapters?|ch|articles?|clauses?|paragraphs?|vol|v|version)\.?|§) ?\d[\d.–-]*",
    re.I,
)
"""A place in a document."""

_TRUTH = {"true": "Yes", "false": "No"}
_NAMING = vocabulary(
    """account booking company course customer event flight hotel id invoice item model name number option order package
    plan product property ref reference reservation restaurant room service sku subject task ticket title vehicle"""
)
_PARTS = vocabulary("id name number")
_ANNOUNCES = re.compile(
    r"(?:(?:sure|certainly|of course|okay|ok)\W*)?(?:(?:here(?:'s| is| are)|below (?:is|are))\b.*)?", re.I
)
_OF_AN_EXAMPLE = vocabulary(
    """add body call code command config configuration example file format how manifest payload request sample schema
    settings setup snippet syntax template use workflow"""
)


def is_naming_label(label: str) -> bool:
    """Whether a field with this label says which thing is meant, as "Order ID" does and "Order total" does not."""
    return not _NAMING.isdisjoint([word for word in words(label) if not word.isdigit()][-1:])


def name_the_same_kind(label: str, other: str) -> bool:
    """Whether two labels are the same, or both name one kind of thing, as "Outbound flight" and "Flight 2" do."""
    if not is_naming_label(other) or label == other:
        return label == other
    # "Flight number" after "Flight" is the same flight.
    return bool(_kinds(label) & _kinds(other)) and (words(other)[-1] in _PARTS) == bool(_PARTS & set(words(label)))


def _kinds(label: str) -> frozenset[str]:
    return _NAMING.intersection(words(label)) - _PARTS


def may_precede_data(statement: str) -> bool:
    """Whether JSON or YAML after this sentence can still be the answer itself, and not an example."""
    return _ANNOUNCES.fullmatch(statement) is not None and _OF_AN_EXAMPLE.isdisjoint(words(statement))


def as_yes_or_no(word: str) -> str:
    """A lone "False." as "No.", which the model knows better."""
    bare = word.rstrip(".!")
    return _TRUTH.get(bare.casefold(), bare) + word[len(bare) :]


_NO_NOUN = re.compile(r"(?:[A-Z]?[a-z]+(?:ed|[ai]ble)|[Cc]an|[Ii]s|[Hh]as|[A-Z][a-z]+s(?= ))\b")
"""How "Refundable", "Included" and "Works offline" begin."""


def has_or_lacks(thing: str, feature: str, answer: str) -> str:
    """A yes or a no as a sentence. Empty if the feature is not something that one has."""
    if not thing or answer.casefold() not in YES_OR_NO or _NO_NOUN.match(feature) or feature.endswith("?"):
        return ""
    return f"{thing} {'has' if answer.casefold() == 'yes' else 'does not have'} {feature}."
