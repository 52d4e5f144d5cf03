"""Finds what the user asked, among all that the user wrote."""

import re
from collections.abc import Sequence

from upheld.verification.english.words import ANAPHOR, vocabulary, words

_MOST_WORDS = 36
_SHORT_WORDS = 7
_END = 600
"""Characters at each end of a long turn, where its request is looked for."""
_COMMANDS = r"tell|give|show|list|explain|describe|compare|summari[sz]e|write|extract|draft|rewrite|translate|convert"
_OPEN_REQUEST = re.compile(
    rf"\W*(?:what|when|where|which|who|why|how|{_COMMANDS}"
    r"|(?:can|could|would) you (?:please )?(?:tell|give|show|list|explain|help|check))\b[^?]*\??\s*",
    re.I,
)
_COMMAND = re.compile(rf"\W*(?:please |(?:can|could) you (?:please )?)?(?:{_COMMANDS})\b", re.I)
_WISH = re.compile(r"\b(?:please|I(?:['’]d| would) like|I (?:need|want))\b", re.I)
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+")
_QUOTED_LINE = re.compile(r">|\[?\d\d?[:\s]|(?!QUESTION)[A-Z]{3,12}:")
"""A line of a pasted email or transcript, whose questions are someone else's."""
_TRUE_OR_FALSE = re.compile(r"true or false\b[\s:?,-]*", re.I)
_CONFIRMING = vocabulary(
    """absolutely ahead all and confirm confirmed correct do fine go good great i is it much ok okay perfect please
    proceed right s so sounds sure thank thanks that with works yeah yep yes you"""
)


def question_in(turns: Sequence[str]) -> str:
    """What the answer replies to, in a few dozen words. `turns` are the user's, in order."""
    asking = [turn for turn in turns if not _only_confirms(turn)] or turns
    parts = [_asking_part(turn) for turn in asking[-2:]]
    if not parts:
        return ""
    if _TRUE_OR_FALSE.search(parts[-1]):
        return f"Is it true that {_TRUE_OR_FALSE.sub('', parts[-1]).rstrip('.?! ')}?"
    follows_up = ANAPHOR.search(parts[-1]) or len(parts[-1].split()) <= _SHORT_WORDS
    is_whole = parts[-1].split() == asking[-1][:_END].split()
    return " ".join(" ".join(parts if follows_up and is_whole else parts[-1:]).split()[-_MOST_WORDS:])


def awaits_yes_or_no(turns: Sequence[str]) -> bool:
    """Whether "Sure!" would be an answer, and not only a courtesy."""
    return bool(turns) and not _only_confirms(turns[-1]) and not _OPEN_REQUEST.fullmatch(_asking_part(turns[-1]))


def _only_confirms(turn: str) -> bool:
    return len(turn) < _END and "?" not in turn and _CONFIRMING.issuperset(words(turn))


def _asking_part(turn: str) -> str:
    """A short turn whole. In a long one the request is in the first or the last line, if it has any."""
    if len(turn) <= _END and len(turn.split()) <= _MOST_WORDS:
        return turn
    first_line = turn[:_END].strip().partition("\n")[0]
    last_line = turn[-_END:].strip().rpartition("\n")[2]
    closing = [] if _QUOTED_LINE.match(last_line) else _SENTENCE_BREAK.split(last_line)
    asking = [number for number, sentence in enumerate(closing) if _asks(sentence)]
    opens_by_asking = not _QUOTED_LINE.match(first_line) and any(map(_asks, _SENTENCE_BREAK.split(first_line)[:2]))
    if _COMMAND.match(first_line) or (opens_by_asking and not asking):
        return " ".join(first_line.split()[:_MOST_WORDS])
    if asking:
        return " ".join(" ".join(closing[: asking[-1] + 1]).split()[-_MOST_WORDS:])
    return "" if "\n" in turn.strip() or len(turn) > _END else " ".join(turn.split()[-_MOST_WORDS:])


def _asks(sentence: str) -> bool:
    return sentence.endswith("?") or bool(_COMMAND.match(sentence) or _WISH.search(sentence))
