"""How a user asks for something, and says no more than yes."""

import re

from upheld.verification.english.words import vocabulary, words

_COMMANDS = r"tell|give|show|list|explain|describe|compare|summari[sz]e|write|extract|draft|rewrite|translate|convert"
OPEN_REQUEST = re.compile(
    rf"\W*(?:what|when|where|which|who|why|how|{_COMMANDS}"
    r"|(?:can|could|would) you (?:please )?(?:tell|give|show|list|explain|help|check))\b[^?]*\??\s*",
    re.I,
)
COMMAND = re.compile(rf"\W*(?:please |(?:can|could) you (?:please )?)?(?:{_COMMANDS})\b", re.I)
_WISH = re.compile(r"\b(?:please|I(?:['’]d| would) like|I (?:need|want))\b", re.I)
TRUE_OR_FALSE = re.compile(r"true or false\b[\s:?,-]*", re.I)
_CONFIRMING = vocabulary(
    """absolutely ahead all and confirm confirmed correct do fine go good great i is it much ok okay perfect please
    proceed right s so sounds sure thank thanks that with works yeah yep yes you"""
)


def as_a_question(true_or_false: str) -> str:
    return f"Is it true that {TRUE_OR_FALSE.sub('', true_or_false).rstrip('.?! ')}?"


def only_confirms(turn: str) -> bool:
    return "?" not in turn and _CONFIRMING.issuperset(words(turn))


def requests(sentence: str) -> bool:
    return bool(COMMAND.match(sentence) or _WISH.search(sentence))
