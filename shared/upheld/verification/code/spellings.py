"""The names, paths and URLs of the evidence, letter for letter."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from upheld.domain.conversation import Speaker
from upheld.verification.documents import Document
from upheld.verification.languages.scripts import with_code_set_apart

TEMPLATE = re.compile(r"\$?\{[^{}\n]{0,60}\}|<[\w -]{1,60}>|\$\w+|(?<=/):[a-z]\w*|\*|\.\.\.")
"""A gap for the reader's value: `{id}`, `<name>`, `$ID` or `/:id`."""
_NAME = re.compile(r"(?<![\w-])-{0,2}\w+(?:-\w+)*")
_PATH = re.compile(r"(?<![\w.~{}<>:@%+-])[\w.~{}<>:@%+-]*+(?:/[\w.~{}<>:@%+*-]*+)+")
_DOTTED = re.compile(r"(?<![\w.-])[\w-]++(?:\.[\w-]++)+")
_RECEIVER = re.compile(r"(?<!\w)(\w++)(?:\([^()\n]{0,80}\))?[.:](?=[A-Za-z_])")
_CALLED = re.compile(r"(?<!\w)(\w++)\(")
_COMMAND = re.compile(r"(?:^|`|\$ |: )[ \t]{0,8}([a-z][\w-]*+) [a-z]", re.M)
_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_COMPOUND = re.compile(r"[^\W_]_[^\W_]|[a-z][A-Z][a-z]")
_ESCAPE = re.compile(r"\\(?:[nrt]|(?=[/_]))")
GAP = "*"


def folded(name: str) -> str:
    """The same for "getUser", "get_user" and "get-user"."""
    return name.casefold().replace("_", "").replace("-", "")


def is_compound(name: str) -> bool:
    """Whether only a program would write it so, as with "get_user" and "getUser"."""
    return _COMPOUND.search(name) is not None


def parts(name: str) -> list[str]:
    return [part.casefold() for part in _PART.findall(name)]


def segments(path: str) -> list[str]:
    """The host and the steps of a path or a URL, with GAP for each that is a template."""
    steps = path.rpartition("://")[2].removeprefix("www.")
    return [
        GAP if GAP in step else step for step in TEMPLATE.sub(GAP, steps).rstrip(".:").split("/") if step.strip(".")
    ]


class Spellings:
    """Each part is worked out when it is first needed, since most answers have no code."""

    def __init__(self, documents: Iterable[Document]) -> None:
        self._documents = documents

    @cached_property
    def text(self) -> str:
        """All the evidence. What JSON or Markdown may have escaped is there a second time, unescaped."""
        return "\n".join(sorted({text for document in self._documents for text in _texts(document)}))

    @cached_property
    def names(self) -> set[str]:
        """Every word and flag. "sync" is there by "auto-sync" too."""
        found = set(_NAME.findall(self.text))
        pieces = {part for name in found if not name.startswith("-") for part in name.split("-")}
        return found | pieces | {name.lstrip("-") for name in found} | self.dotted

    @cached_property
    def users_names(self) -> set[str]:
        texts = (document.text for document in self._documents if document.speaker is Speaker.USER)
        return {name.casefold() for text in texts for name in _NAME.findall(text)}

    @cached_property
    def dotted(self) -> set[str]:
        """Such as hosts and the names of files."""
        return {name.removeprefix("www.") for name in _DOTTED.findall(self.text)}

    @cached_property
    def receivers(self) -> set[str]:
        """In lower case, what the evidence shows members of: the "client" of `Client(token).sync()`."""
        return {name.casefold() for name in _RECEIVER.findall(self.text)}

    @cached_property
    def functions(self) -> set[str]:
        return set(_CALLED.findall(self.text))

    @cached_property
    def commands(self) -> set[str]:
        """Programs that the evidence shows with a subcommand."""
        return set(_COMMAND.findall(self.text))

    @cached_property
    def steps(self) -> set[tuple[str, str]]:
        """Each step of each path and URL, after the step before it or after ""."""
        paths = (segments(path) for path in _PATH.findall(self.text))
        return {pair for steps in paths for pair in zip(["", *steps], steps, strict=False)}

    @cached_property
    def path_parts(self) -> set[str]:
        return {step for _, step in self.steps}

    def other_spelling(self, name: str) -> str | None:
        """A name of the evidence that differs from this one only in case and punctuation."""
        return self._by_folded.get(folded(name))

    def has_a_relative(self, name: str) -> bool:
        """Whether a compound name opens or ends like one of the evidence in the same style."""
        return is_compound(name) and not self._families.isdisjoint(_families(name))

    @cached_property
    def _by_folded(self) -> dict[str, str]:
        return {folded(name): name for name in sorted(self.names)}

    @cached_property
    def _families(self) -> set[tuple[str, ...]]:
        return {family for name in self.names if is_compound(name) for family in _families(name)}


def _families(name: str) -> list[tuple[str, str, str]]:
    style = "constant" if name.isupper() else "snake" if "_" in name else "camel"
    words = parts(name)
    # "API_KEY" and "FERN_KEY" are no relatives: it is a constant's prefix that says whose it is.
    last = [] if name.isupper() or words[-1:] == ["id"] else words[-1:]
    return [(style, "first", word) for word in words[:1]] + [(style, "last", word) for word in last]


def _texts(document: Document) -> Iterator[str]:
    call = (document.call.name, document.call.arguments) if document.call else ()
    for text in (document.id, document.title, document.text, *call):
        text = with_code_set_apart(text)
        yield text
        yield _ESCAPE.sub(lambda escape: " " * (len(escape[0]) - 1), text)
