"""From the text of a table's cell to the value that JSON would hold."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

_TEXT_LISTS = ("sources", "samples", "history", "messages", "expected_claims", "reference")
_NAME_LISTS = ("citations", "ranked_ids", "relevant_ids", "tags")
# Prose may start with a bracket too, as in "[1] Repairs take a week."
_LIST_OF_TEXTS = re.compile(r"""\[\s*(['"{]|\]$)""")
_LIST_OF_OBJECTS = re.compile(r"\[\s*[A-Z]\w*\(\w+=")
_LIST_OF_MESSAGES = re.compile(r"""\[\s*\{\s*['"](?:role|content|type)['"]\s*:""")
_NOT_PLAIN = "this is a list of Python objects that holds more than plain values, or was cut short. Write it as JSON."
_NOT_A_LIST = "this starts as a list but is not one in JSON or Python. Was the cell cut short?"
_TOKEN = re.compile(r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+"|[\w.+-]+|\S""", re.S)
_PARSER_ERRORS = (ValueError, TypeError, SyntaxError, RecursionError, MemoryError, OverflowError)
_MOST_TOKENS = 200_000
"""Python's parser takes about a kilobyte for each."""


def read_cell(field: str, cell: str) -> Any:
    """The value of this field's cell. Raises ValueError for a list that cannot be read."""
    text = cell.strip()
    if not text:
        return None
    if field in _TEXT_LISTS and _LIST_OF_TEXTS.match(text):
        return _literal(text)
    if field in _TEXT_LISTS and _LIST_OF_OBJECTS.match(text):
        return _printed_objects(text)
    if field == "question" and _LIST_OF_MESSAGES.match(text):
        return _literal(text)
    if field in _NAME_LISTS:
        return _literal(text) if text[0] in "[{" else [*filter(None, map(str.strip, re.split(r"[,;|\n]", text)))]
    if field == "expected_claims":
        return [line for line in text.splitlines() if line.strip()]
    return text if field in ("id", "must_pass", "expect_abstention", "hallucinated", "weight") else cell


def _literal(text: str) -> Any:
    """A list written as JSON, by Python or by NumPy."""
    with suppress(ValueError, RecursionError):
        return json.loads(text, strict=False)
    tokens = [*_tokens(text)]
    # Most lists are of texts with no escape, which need no parser.
    items = [token for token in tokens[1:-1] if token != ","]
    if "\\" not in text and tokens[0] + tokens[-1] == "[]" and all(item[0] in "'\"" for item in items):
        return [item[1:-1] for item in items]
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(_with_commas(tokens))
    except _PARSER_ERRORS:
        raise ValueError(_NOT_A_LIST) from None


def _printed_objects(text: str) -> Any:
    """A list such as `[Document(page_content='...')]`, with each object as a dict. Nothing in it is run."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(" ".join(_tokens(text)).replace("\n", "\\n"), mode="eval")
            return ast.literal_eval(_ObjectsAsDicts().visit(tree))
    except _PARSER_ERRORS:
        raise ValueError(_NOT_PLAIN) from None


class _ObjectsAsDicts(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.AST:
        if node.args or not isinstance(node.func, ast.Name):
            return node
        fields = {keyword.arg: self.visit(keyword.value) for keyword in node.keywords}
        if node.func.id.endswith("Message"):  # LangChain and Ragas print a message's role only as its class.
            fields.setdefault("type", ast.Constant(node.func.id.removesuffix("Message").lower()))
        return ast.Dict([ast.Constant(name) for name in fields], list(fields.values()))


def _tokens(text: str) -> Iterator[str]:
    for count, found in enumerate(_TOKEN.finditer(text)):
        # A quote stands alone if it is never closed. NumPy's "..." stands for items that it left out.
        if found[0] in ("'", '"', "..."):
            raise ValueError(_NOT_A_LIST)
        if count > _MOST_TOKENS:
            raise ValueError("this list is too long to read as Python prints it. Write it as JSON.")
        yield found[0]


def _with_commas(tokens: list[str]) -> str:
    """NumPy prints no commas between items, and Python would join such strings into one."""
    parts, after_item = [], False
    for token in tokens:
        is_item = token not in "[]{}(),:"
        parts.append("," * (after_item and (is_item or token == "{")) + token)
        after_item = is_item or token == "}"
    return " ".join(parts).replace("\r", "\\r").replace("\n", "\\n")
