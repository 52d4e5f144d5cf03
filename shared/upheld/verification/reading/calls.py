"""Finds calls with keyword arguments in code, such as `SGD(lr=0.01)`."""

import re
from collections.abc import Iterator

from upheld.verification.reading.literals import parse_literal
from upheld.verification.reading.tree import Kind, Node

_CALL = re.compile(r"(?<![\w.])[A-Za-z_][\w.]{0,80}+\((?=[^=]{0,200}+=)")
_LONGEST_CALL = 2000
_FAILED_CALLS = 200
"""Each failed parse may read a whole call's length, so only so many are tried."""


def parse_calls(text: str) -> Iterator[Node]:
    """Each call as an object of its keyword arguments."""
    position = failures = 0
    while failures < _FAILED_CALLS and (opening := _CALL.search(text, position)):
        call = parse_literal(text, opening.start(), opening.start() + _LONGEST_CALL)
        if call and call.kind is Kind.OBJECT:
            call.children = [argument for argument in call.children if argument.key or argument.kind is Kind.OBJECT]
            position = call.end
            yield call
        else:
            position, failures = opening.end(), failures + 1
