"""Makes text in other scripts readable on a page."""

import json
import re
import unicodedata

_STARTS_AS_JSON = re.compile(r'\s*(\{|\[\s*["{\[])|.*?":')
_ESCAPES = re.compile(r"\\\\|(?:\\u[0-9a-fA-F]{4})+")


def direction(text: str) -> str:
    """The value of `dir` for a text. By itself a browser goes by the first letter, which may be that of an id."""
    if text.isascii() or _STARTS_AS_JSON.match(text):
        return "auto"
    kinds = [unicodedata.bidirectional(letter) for letter in text]
    return "rtl" if kinds.count("R") + kinds.count("AL") > kinds.count("L") else "auto"


def unescaped(text: str) -> str:
    """JSON, or a passage of it, with letters in place of escapes such as `\\u4e2d`. Other text stays as it is."""
    return _ESCAPES.sub(_letters, text) if _STARTS_AS_JSON.match(text) else text


def _letters(escapes: re.Match[str]) -> str:
    letters: str = json.loads(f'"{escapes[0]}"')
    return letters if letters.isprintable() and not letters.isascii() else escapes[0]
