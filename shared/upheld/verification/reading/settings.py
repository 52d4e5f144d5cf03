"""What the fields around a value say about it."""

from collections.abc import Sequence
from dataclasses import dataclass

from upheld.verification.english import keys as english
from upheld.verification.languages import ENGLISH, Language
from upheld.verification.reading.keys import Key, read_key, unit_named
from upheld.verification.reading.tree import Kind, Node


@dataclass(frozen=True, slots=True)
class Setting:
    """The setting of the fields of one object."""

    currency: str = ""
    counts_minor_units: bool = False
    """The currency's code is in lower case, as in the payment APIs whose whole `amount` is in cents."""
    unit: str = ""
    """What a `unit` field says."""
    unit_of_all: str = ""
    """From the object's own key or the row's label, as in "Rated load (kg)"."""
    is_scaled: bool = False
    """A title or a key further out says that the figures are in thousands or the like."""
    is_price_list: bool = False
    has_money: bool = False
    fractional: frozenset[str] = frozenset()
    """The keys that have a number with decimals, here or in a record of the same family."""
    language: Language = ENGLISH
    """That of the document, for a table. It says what "1.500" means."""

    def inside(self, key: Key, fields: Sequence[Node], fractional: frozenset[str]) -> "Setting":
        """The setting within an object. Only the currency and the scale reach it from further out."""
        keyed = [(read_key(field.key, field.is_cell), field) for field in fields]
        texts = [(own, field.value) for own, field in keyed if field.kind is Kind.TEXT]
        written = next((value for own, value in texts if english.CURRENCY.intersection(own.words)), "")
        unit = next((value for own, value in texts if own.head in english.UNIT), "")
        is_code = len(written) == 3 and written.isascii() and written.isalpha()
        currency = written.upper() if is_code else read_key(written).currency
        return Setting(
            currency=currency or key.currency or self.currency,
            counts_minor_units=is_code and written.islower() if currency else self.counts_minor_units,
            unit=unit,
            unit_of_all=_unit_of_all(key, fields),
            is_scaled=self.is_scaled or key.is_scaled,
            is_price_list=key.head in english.PRICE_LISTS,
            has_money=any(own.head in english.MONEY for own, _ in keyed),
            fractional=fractional,
            language=self.language,
        )


def _unit_of_all(key: Key, fields: Sequence[Node]) -> str:
    if fields and fields[0].is_cell and fields[0].value.endswith(")"):
        return read_key(fields[0].value, is_header=True).unit
    is_measured = len(key.words) > 1 and unit_named(key.words[-1]) and all(f.kind is Kind.NUMBER for f in fields)
    return key.unit if is_measured else ""
