"""Gives each language's notation."""

from functools import cache

from upheld.verification.values.english import ENGLISH
from upheld.verification.values.locales import LANGUAGES
from upheld.verification.values.notation import Notation


@cache
def notation_of(code: str) -> Notation:
    """How the language with this ISO 639-1 code writes values. A language that we have no data for reads as English."""
    if code not in LANGUAGES:
        return ENGLISH
    # Imported here, so that English traffic never loads the locale data.
    from upheld.verification.values.locales.build import build_notation

    return build_notation(code)
