"""Checks the working that a claim writes out, as in "$282 (Business) - $177 (Economy) = $105"."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from upheld.verification.derivations.arithmetic import working as do
from upheld.verification.derivations.arithmetic.figures import Figure, rounds_to
from upheld.verification.derivations.arithmetic.operands import Operands, operand_of
from upheld.verification.derivations.arithmetic.working import Operand, Step, Term
from upheld.verification.derivations.wording import in_english
from upheld.verification.english.arithmetic import EQUALS, OPERATORS
from upheld.verification.findings import Finding

_EQUALS = re.compile(f"{EQUALS}|＝")
_SYMBOLS = {"+": "+", "-": "-", "−": "-", "–": "-", "*": "*", "×": "*", "@": "*", "/": "/", "÷": "/"}
_SYMBOLS |= {"(": "(", "[": "(", ")": ")", "]": ")", "=": "=", "≈": "=", "equals": "=", ":": ":", ";": ":"}
_OTHER_SIGNS = {
    "x": "*",
    "х": "*",
    "·": "*",
    "＊": "*",
    "＋": "+",
    "－": "-",
    "＝": "=",
    "（": "(",
    "）": ")",
    "：": ":",
}
_WORD_OR_SYMBOL = re.compile(r"/[^\W\d]+|[^\W\d]+(?:-[^\W\d]+)*|\S")
"""The slash of "$120/night" and the hyphen of "one-way" are no operators."""
_CONSTANTS = frozenset({1, 2, 3, 4, 7, 12, 24, 52, 60, 100, 365, 1000})
"""Numbers that working uses without the evidence having to state them."""
_MOST_TOKENS = 60

Token = Figure | str


class _Expression(NamedTuple):
    step: Step
    figures: list[Figure]
    is_whole: bool
    """No number before it may belong to it, so a result that differs is wrong."""


def written_out(operands: Operands) -> Iterator[Finding]:
    """A finding for each equation whose operands are grounded."""
    if not _EQUALS.search(operands.scene.statement):
        return
    if operands.scene.language.is_english:
        yield from _equations(_tokens(operands.scene.statement, operands.figures, OPERATORS.get), operands)
    else:
        yield from _in_another_language(operands)


def _in_another_language(operands: Operands) -> list[Finding]:
    """Words may be operators, and a colon may divide. Only working that reads one way alone can be called wrong."""
    text, figures, code = operands.scene.statement, operands.figures, operands.scene.language.code

    def operator(word: str) -> str | None:
        meanings = [english for english in in_english(word, code).split() if english != "less"]
        return _OTHER_SIGNS.get(word) or next(filter(None, map(OPERATORS.get, meanings)), None)

    by_signs, by_words = _tokens(text, figures, _OTHER_SIGNS.get), _tokens(text, figures, operator)
    dividing = [
        "/" if token == ":" and n and isinstance(by_words[n - 1], Figure) else token for n, token in enumerate(by_words)
    ]
    found = list(_equations(by_signs, operands))
    for reading in (by_words, dividing):
        if reading != by_signs and not (found and all(finding.holds for finding in found)):
            other = list(_equations(reading, operands))
            found = other if other and all(finding.holds for finding in other) else found
    has_two_sizes = any(other.figure not in (None, f.value.figure) for f in figures for other in f.value.others)
    if by_signs == dividing and not has_two_sizes and not any(_is_vague(figure) for figure in figures):
        return found
    return [replace(finding, holds=None, values=()) if finding.holds is False else finding for finding in found]


def _is_vague(figure: Figure) -> bool:
    return figure.value.doubtful and not figure.written.isdecimal()


def _equations(tokens: Sequence[Token], operands: Operands) -> Iterator[Finding]:
    sides: list[list[Token]] = [[]]
    for token in tokens:
        if token == "=":
            sides.append([])
        else:
            sides[-1].append(token)
    for left, right in pairwise(sides):
        result, expression = _opening_number(right), _closing_expression(left)
        if not expression and left and isinstance(left[-1], Figure):  # As in "$75 = $47 + $28".
            result, expression = left[-1], _closing_expression(right)
        if result and expression and (found := _judge(expression, result, operands)):
            operands.explained.update(found.values if found.holds else ())
            yield found


def _judge(expression: _Expression, result: Figure, operands: Operands) -> Finding | None:
    step = expression.step
    constants = [f for f in expression.figures if f.kind in ("", "share") and f.number in _CONSTANTS]
    known = {operand.number for operand in operands.own(result)} | {figure.number for figure in constants}
    known |= {operand.number for operand in operands.said}
    if any(figure.number not in known for figure in expression.figures):
        return None
    # A quotient is written as a percentage with or without its "× 100".
    outcomes = [step.number, 100 * step.number] if result.kind == "share" else [step.number]
    outcomes += [step.number * result.scale, step.number / expression.figures[0].scale]
    outcomes += [step.number * expression.figures[0].unit / result.unit] if result.kind != "share" else []
    if any(rounds_to(outcome, result.number, result.step) for outcome in outcomes):
        pure = [figure.value for figure in constants if not figure.value.noun]
        return replace(operands.accept(step, result), values=(result.value, *pure))
    nearest = min(outcomes, key=lambda outcome: abs(outcome - result.number))
    if math.isnan(nearest):  # A division by zero.
        return None
    units = {(figure.kind, figure.unit) for figure in expression.figures if figure.kind not in ("", "money", "share")}
    may_be_rounding = result.step != 0.01 and (result.scale > 1 or result.kind == "share" or result.number % 1 != 0)
    is_close = abs(nearest - result.number) <= result.step * len(expression.figures)
    is_sure = expression.is_whole and len(units) <= 1 and not (may_be_rounding and is_close)
    found = do.finding(step, result, result.spell(nearest), holds=False if is_sure else None)
    return replace(found, values=(result.value,) if is_sure else ())


def _tokens(text: str, figures: Sequence[Figure], operator: Callable[[str], str | None]) -> list[Token]:
    """The numbers and operators of a text. Other words are left out, and so are brackets that hold only words."""
    tokens: list[Token] = []
    position = 0
    for figure in [*figures, None]:
        gap = text[position : figure.value.start if figure else len(text)]
        if figure and figure.number < 0 and not text[figure.value.start : figure.value.end].count(figure.written[0]):
            gap = gap.rstrip("$€£¥₹")[:-1]
        for word in _WORD_OR_SYMBOL.findall(gap.casefold()):
            symbol = _SYMBOLS.get(word) or operator(word)
            if symbol == ")" and tokens[-1:] == ["("]:
                tokens.pop()
            elif symbol:
                tokens.append(symbol)
        if figure:
            tokens.append(figure)
            position = figure.value.end
    return tokens


def _opening_number(side: Sequence[Token]) -> Figure | None:
    """The number that a side starts with, unless it is only the start of more working."""
    first = side[0] if side else None
    goes_on = len(side) > 2 and side[1] in ("+", "-", "*", "/") and side[2] != ":"
    return first if isinstance(first, Figure) and not goes_on else None


def _closing_expression(side: Sequence[Token]) -> _Expression | None:
    """The longest end of a side that is a calculation."""
    for start in range(max(0, len(side) - _MOST_TOKENS), len(side) - 2):
        parser = _Parser(side[start:])
        if isinstance(step := parser.read(), Step):
            before = side[:start]
            is_whole = not before or before[-1] == ":" or not any(isinstance(token, Figure) for token in before)
            return _Expression(step, [token for token in side[start:] if isinstance(token, Figure)], is_whole)
    return None


class _Parser:
    """Reads sums of products, with brackets."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self._left = list(reversed(tokens))

    def read(self) -> Term | None:
        term = self._sum()
        return None if self._left else term

    def _sum(self) -> Term | None:
        term = self._product()
        while term and (sign := self._take("+", "-")):
            if not (other := self._product()):
                return None
            term = _add(term, sign, other)
        return term

    def _product(self) -> Term | None:
        term = self._factor()
        while term and (sign := self._take("*", "/")):
            if not (other := self._factor()):
                return None
            term = _multiply(term, other) if sign == "*" else _divide(term, other)
        return term

    def _factor(self) -> Term | None:
        if self._take("("):
            term = self._sum()
            return term if self._take(")") else None
        token = self._left.pop() if self._left else None
        return operand_of(token) if isinstance(token, Figure) else None

    def _take(self, *symbols: str) -> str | None:
        return str(self._left.pop()) if self._left and self._left[-1] in symbols else None


def _is_percentage(term: Term) -> bool:
    if isinstance(term, Operand):
        return term.kind == "share"
    return term.operation in (do.SUM, do.DIFFERENCE) and all(map(_is_percentage, term.parts))


def _add(term: Term, sign: str, other: Term) -> Step:
    if _is_percentage(other) and not _is_percentage(term):  # As in "$80 - 10%".
        return do.surcharged(term, other) if sign == "+" else do.discounted(term, other)
    operation, combine = (do.SUM, do.total) if sign == "+" else (do.DIFFERENCE, do.difference)
    return combine(*(term.parts if isinstance(term, Step) and term.operation is operation else (term,)), other)


def _multiply(term: Term, other: Term) -> Step:
    if _is_percentage(other):
        return do.part_of(term, other)
    return do.part_of(other, term) if _is_percentage(term) else do.product(term, other)


def _divide(term: Term, other: Term) -> Step:
    step = do.quotient(term, other)
    return step._replace(number=100 * step.number) if _is_percentage(other) and not _is_percentage(term) else step
