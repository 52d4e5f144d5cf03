"""Finds the names in a stretch of code, and the part that each plays. It knows no one language, only their habits."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from upheld.verification.code.ordinary import PROGRAMS
from upheld.verification.code.spellings import TEMPLATE


class Role(Enum):
    WORD = auto()
    """Any other name."""
    FLAG = auto()
    SUBCOMMAND = auto()
    PACKAGE = auto()
    FUNCTION = auto()
    MEMBER = auto()
    ARGUMENT = auto()
    """A keyword argument."""
    KEY = auto()
    QUERY_KEY = auto()
    PATH = auto()
    URL = auto()


class Name(NamedTuple):
    text: str
    role: Role
    owner: str = ""
    """A flag's program, a member's object an argument's function or a query's host."""


_WORD = r"[A-Za-z_]\w*+"
_COMMENT = re.compile(r"(?:^|\s)(?:#|//|--) .*")
_STRING = re.compile(r""""[^"\n]*"|'[^'\n]*'|`[^`\n]*`""")
_URL = re.compile(r"""https?://(?:<[\w -]+>|[^\s"'`()\[\]<>|\\])+""")
_FILE = r"[\w.-]+\.(?:ya?ml|toml|ini|conf|cfg|json|csv|xlsx|txt|md|pdf|html|zip|log|py|js|ts|sh|lua|rb|go)(?![\w(])"
_PATH = re.compile(rf"(?<![^\s=\"'(])(?:[\w.~@-]*(?:/[\w.{{}}<>:$*@-]+)+/?|{_FILE})")
_QUERY_KEY = re.compile(r"[?&](\w+)=")
_COMMAND_BREAK = re.compile(r"&&|\|\||[|;\n]|\$\(")
_COMMAND = re.compile(r"\s*(?:[$>] )?(?:sudo |npx |\w+=\S+ |- |\w+: )*(?P<program>[\w./-]*\w)(?: +(?P<first>\S+))?")
_FLAG = re.compile(r"(?<![^\s\[(])(?:--[A-Za-z][\w-]*|-[A-Za-z](?![\w-]))")
_INSTALL = re.compile(r"\b(?:pip[3x]?|npm|pnpm|yarn|gem|cargo|brew|poetry|uv) (?:install|add|i)(?: -[gDU]| --\S+)* ")
_PACKAGE = re.compile(r"""["']?(@?[A-Za-z][\w/-]*+)(?![.:])""")
_IMPORT = re.compile(rf"^\s*from (?P<module>{_WORD})[\w.]* import (?P<names>[\w, ]+)", re.M)
_MEMBER = re.compile(rf"(?<!\w)(?P<owner>{_WORD})(?:\([^()\n]*\))?(?=(?:\.|:(?=\w+\())(?P<name>{_WORD}))")
_CALL = re.compile(rf"(?<!\w)(?P<name>{_WORD})\((?=(?P<arguments>[^()]*))")
_ARGUMENT = re.compile(rf"(?:^|,)\s*({_WORD}) ?=(?![=>])")
_KEY = re.compile(r"""(?:^|[{,])\s*(?:- )?["']?([A-Za-z_][\w-]*+)["']?: *[^\s:]""", re.M)
_SETTING = re.compile(r"^\s*(?:[\w-]+\.)*([A-Za-z_][\w-]*+) ?=", re.M)
_ANY_NAME = re.compile(rf"(?<![\w-]){_WORD}(?:-\w+)*")
_DEFINITIONS = (
    re.compile(rf"\b(?:def|class|function|func|fn|as|const|let|var|local) ({_WORD})"),
    re.compile(r"\bfor \(?([\w, ]{1,60}?) (?:in|of)\b"),
    re.compile(r"\b(?:def|function|func|fn|catch) ?\w*\(([^()]*)\)"),
    re.compile(r"(\([\w, ]*\)|(?<!\w)\w+) ?=>"),
    re.compile(rf"^\s*((?:(?:self|this)\.)?(?![A-Z\d_]+\b){_WORD}(?:, {_WORD})*) ?:?=(?!=)", re.M),
)
_MADE_BY = re.compile(rf"(?<!\w)({_WORD}) ?:?= ?(?:await |new )*[\w.]*?({_WORD})\(")


def names_in(code: str, *, is_settings: bool = False) -> list[Name]:
    """The names that code relies on. Comments and the contents of strings have none, but for URLs, paths and keys."""
    code = _COMMENT.sub("", code.replace("\\\n", " "))
    urls = list(urls_in(code))
    code = _URL.sub(" ", code)
    paths = [Name(path, Role.PATH) for path in _PATH.findall(code)]
    keys = [Name(key, Role.KEY) for key in _KEY.findall(code) + _SETTING.findall(code) * is_settings]
    commands = list(_of_commands(code))
    bare = TEMPLATE.sub(_without_braces, _STRING.sub('""', _PATH.sub(" ", code)))
    words = [Name(word, Role.WORD) for word in _ANY_NAME.findall(bare)]
    return [*urls, *paths, *commands, *keys, *_of_calls(bare), *words]


def urls_in(text: str) -> Iterator[Name]:
    """Each URL without its query, and the keys of the query."""
    for url in _URL.findall(text):
        yield Name(re.split("[?#]", url)[0].rstrip(".,;:!*"), Role.URL)
        yield from (Name(key, Role.QUERY_KEY, url.split("/")[2]) for key in _QUERY_KEY.findall(url))


def flags_in(text: str) -> list[str]:
    return _FLAG.findall(text)


def defined_in(code: str) -> set[str]:
    """The example's own variables, functions and parameters."""
    found = (text for pattern in _DEFINITIONS for text in pattern.findall(code))
    return {name for text in found for name in _ANY_NAME.findall(text)}


def made_in(code: str) -> list[tuple[str, str]]:
    """Each variable that holds the result of a call, and the function that was called."""
    return _MADE_BY.findall(code)


def _without_braces(template: re.Match[str]) -> str:
    """In code, braces hold a block or an object more often than a gap."""
    return template[0] if template[0].startswith("{") and not template[0][1:-1].isidentifier() else " "


def _of_commands(code: str) -> Iterator[Name]:
    for line in _COMMAND_BREAK.split(code):
        command = _COMMAND.match(line)
        program, first = (command["program"], command["first"] or "") if command else ("", "")
        if (install := _INSTALL.search(line)) and (package := _PACKAGE.match(line, install.end())):
            yield Name(package[1], Role.PACKAGE)
        if program in PROGRAMS:
            continue
        is_command = program[:1].isalpha() and "(" not in line
        yield from (
            Name(flag, Role.FLAG, program) for flag in flags_in(_STRING.sub("", line)) if _counts(flag, is_command)
        )
        if is_command and first.replace("-", "").isalpha() and first[0].islower():
            yield Name(first, Role.SUBCOMMAND, program)


def _counts(flag: str, in_a_command: bool) -> bool:
    """Outside a command, "-x" and "--i" are arithmetic."""
    return in_a_command or len(flag) > len("--i")


def _of_calls(code: str) -> Iterator[Name]:
    members = [Name(found["name"], Role.MEMBER, found["owner"]) for found in _MEMBER.finditer(code)]
    yield from members
    for found in _IMPORT.finditer(code):
        yield Name(found["module"], Role.WORD)
        yield from (Name(name, Role.MEMBER, found["module"]) for name in _ANY_NAME.findall(found["names"]))
    for call in _CALL.finditer(code):
        if not code.endswith((".", ":"), 0, call.start()):
            yield Name(call["name"], Role.FUNCTION)
        yield from (Name(name, Role.ARGUMENT, call["name"]) for name in _ARGUMENT.findall(call["arguments"]))
