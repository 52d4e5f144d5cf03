"""The languages that a text may be in, and how to tell which."""

from upheld.verification.languages.catalogue import CHECKED, ENGLISH, language_of
from upheld.verification.languages.detection import detect
from upheld.verification.languages.language import Language
from upheld.verification.languages.length import size

__all__ = ["CHECKED", "ENGLISH", "Language", "detect", "language_of", "size"]
