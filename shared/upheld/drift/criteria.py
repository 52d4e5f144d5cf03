"""A test's regex, run within limits, since it may come from anyone who can store a suite."""

import math

import regex

from upheld.verification.languages.scripts import HAS_UNSPACED, ends_in_a_word

SECONDS = 1.0
MAX_CHARACTERS = 5_000

_MAX_COPIES = 100_000
_COUNT = regex.compile(r"(?<=([\w\].])?)\{([\d\s]*\d)")


def checked(criterion: str) -> str:
    """The criterion, or a ValueError, for a validator, that says what is wrong with it."""
    if "\b" in criterion:
        raise ValueError(r'in double quotes "\b" is a backspace. Put the regex in single quotes')
    # Compiling copies whatever is repeated a fixed number of times, and has no time limit.
    counts = [(bool(simple), max(1, int("".join(digits.split())))) for simple, digits in _COUNT.findall(criterion)]
    innermost = max((count for simple, count in counts if simple), default=1)
    if innermost * math.prod(count for simple, count in counts if not simple) > _MAX_COPIES:
        raise ValueError(f"its counted repeats come to more than {_MAX_COPIES:,}")
    try:
        regex.compile(criterion)
    except (regex.error, RecursionError, KeyError) as error:
        raise ValueError(f"not a valid regex: {error}") from None
    return criterion


def matches(criterion: str, text: str) -> bool:
    """Whether the criterion occurs in the text. Raises TimeoutError."""
    return regex.search(criterion, text, timeout=SECONDS, concurrent=True) is not None


def alternative(phrase: str) -> str:
    """What a criterion takes on at its end to match a phrase as whole words too."""
    start, end = (r"\b" if _is_in_a_spaced_word(character) else "" for character in (phrase[0], phrase[-1]))
    return f"|{start}{regex.escape(phrase, literal_spaces=True)}{end}"


def _is_in_a_spaced_word(character: str) -> bool:
    """Chinese and Japanese have no boundary between words for a regex to find."""
    return ends_in_a_word(character) and not HAS_UNSPACED.match(character)


def widened(criterion: str, phrase: str) -> str | None:
    """The criterion with a phrase's alternative. None if it matches the phrase already, or cannot be made to."""
    wider = criterion + alternative(phrase)
    try:
        helps = not matches(criterion, phrase) and matches(checked(wider), phrase)
    except (ValueError, TimeoutError):
        return None
    return wider if helps and len(wider) <= MAX_CHARACTERS else None


def narrowed(criterion: str, phrase: str) -> str:
    """Undoes `widened`, whatever has been added since."""
    whole = rf"(?<=(?:^|[^\\])(?:\\\\)*){regex.escape(alternative(phrase))}(?![^|)])"
    return regex.sub(whole, "", criterion) or criterion
