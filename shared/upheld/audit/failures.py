"""A claim that did not pass, with what tells it from claims that only sound like it."""

import zlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from upheld.domain.case import Case
from upheld.domain.result import Claim, Label
from upheld.rendering.printable import clipped
from upheld.rendering.view import Quote, Quoter
from upheld.verification.answer.claims import split_claims
from upheld.verification.languages import detect
from upheld.verification.languages.length import word_count
from upheld.verification.values import find_values, notation_of, same

FAILED = (Label.CONTRADICTED, Label.UNSUPPORTED)
_LONGEST_WORDING = 400
_FRAGMENT_WORDS = 3
_LONGEST_QUESTION = 120


class Failure(NamedTuple):
    position: int
    """Among the claims of its answer, from 0."""
    label: Label
    wording: str
    """The claim without its markup. A fragment such as "Yes." follows the question that it answers."""
    quote: Quote | None
    """What contradicts it."""
    values: frozenset[str]
    """Those that its evidence lacks, however they are spelled."""
    is_negated: bool

    @property
    def kind(self) -> str:
        """Claims of different kinds never say the same, though an embedding hardly tells "30 days" from "60 days"."""
        return f"{self.label} {sorted(self.values)} {self.is_negated}"

    @property
    def passage(self) -> int | None:
        """A checksum of its quote."""
        return zlib.crc32(self.quote.text.encode()) if self.quote else None


def failures_in(case: Case, claims: Sequence[Claim]) -> Iterator[Failure]:
    """`case` must have the sources that the claims have their evidence in."""
    if not (failed := [(position, claim) for position, claim in enumerate(claims) if claim.label in FAILED]):
        return
    quoter = Quoter(case)
    statements = {piece.start: piece.statement for piece in split_claims(case.answer, [s.id for s in case.sources])}
    for position, claim in failed:
        statement = clipped(" ".join((statements.get(claim.start) or claim.text).split()), _LONGEST_WORDING)
        # The passage nearest to a claim that no source covers is often about something else.
        quotes = quoter.quotes(claim) if claim.label is Label.CONTRADICTED else []
        language = detect(statement, detect(case.answer))
        stated = [
            value for quote in quotes[:1] for value in find_values(quote.text, notation_of(detect(quote.text).code))
        ]
        claimed = find_values(statement, notation_of(language.code))
        lacking = [value for value in claimed if not any(same(value, other) for other in stated)]
        is_a_fragment = word_count(statement) <= _FRAGMENT_WORDS and case.asked
        yield Failure(
            position=position,
            label=claim.label,
            wording=f"{clipped(case.asked or '', _LONGEST_QUESTION)} — {statement}" if is_a_fragment else statement,
            quote=quotes[0] if quotes else None,
            values=frozenset(f"{value.dimension} {value.amount}" for value in lacking),
            is_negated=language.negates(statement),
        )
