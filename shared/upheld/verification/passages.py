"""The unit of evidence."""

from dataclasses import dataclass

from upheld.verification.languages import ENGLISH, Language
from upheld.verification.values import Value


@dataclass(frozen=True, slots=True, eq=False)
class Record:
    """An object in JSON or YAML, or a row of a table, at `source[start:end]`. Its fields are about one thing."""

    start: int
    end: int
    label: str = ""
    """The key that it stands under, in plain words: "orders" for each member of that list."""
    name: str = ""
    """The one or two fields that tell which it is, as in "order id: K-4100, item: desk lamp"."""
    parent: "Record | None" = None
    family: int | None = None
    """Where the list, table or map that holds it and others of its kind starts. None for a lone object."""


@dataclass(frozen=True, slots=True)
class Passage:
    """A sentence, or one field of a record, at `source[start:end]`."""

    start: int
    end: int
    text: str
    """As the model reads it: no markup, and a field as "key: value"."""
    heading: str = ""
    """What it is about: the title above it, or above its table."""
    structured: bool = False
    aliases: str = ""
    """Further words that should find it."""
    record: Record | None = None
    key: str = ""
    """A field's key or its column's header, in plain words."""
    values: tuple[Value, ...] | None = None
    """The values in `text`, where the record gives them a type that the text alone does not show."""
    author: str = ""
    """Who said it, in a pasted transcript or an email thread."""
    language: Language = ENGLISH
    """Of a field, that of its value. Numbers, codes and names in JSON count as English."""

    def lineage(self) -> list[Record]:
        """Its record and those around it, from the inside out."""
        records, record = [], self.record
        while record:
            records.append(record)
            record = record.parent
        return records
