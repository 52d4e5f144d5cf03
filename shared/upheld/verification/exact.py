"""Checks what must be right to the letter: the names in code, flags, settings, paths and URLs.

The model reads `getUser` and `get_user` as the same. An example may still have variables and placeholders of its own,
so a name is wrong only where the evidence has another spelling of it, or shows that it should have been documented.
"""

import re
from collections.abc import Iterator

from upheld.verification.answer.citations import MARKER
from upheld.verification.answer.pieces import Piece, Shape
from upheld.verification.code.addresses import is_wrong_path, is_wrong_url
from upheld.verification.code.names import Name, Role, defined_in, flags_in, made_in, names_in, urls_in
from upheld.verification.code.ordinary import has_ordinary_members, is_ordinary
from upheld.verification.code.spellings import Spellings, is_compound
from upheld.verification.english.placeholders import MAY_HAVE_NEW_NAMES, denies
from upheld.verification.english.words import words
from upheld.verification.findings import Finding, Scene
from upheld.verification.languages import ENGLISH
from upheld.verification.languages.scripts import with_code_set_apart
from upheld.verification.markup import CODE_SPAN

_SETTINGS = ("yaml", "yml", "toml", "ini", "json", "conf", "cfg", "properties")
_FENCE_LINE = re.compile(r"\A(?:`{3,}|~{3,})[\w+#.-]*|(?:`{3,}|~{3,})\Z")
_CODE_IN_PROSE = re.compile(r"(?<![\w./@-])(?:[A-Za-z]\w*+\.)*[A-Za-z]\w*+(?:\(\)|(?<=\w)(?![@.(=-]\w))")
_ONLY_DOCUMENTED = Finding(sentence="Every name in the code is documented or is the example's own.", holds=True)


class ExactNames:
    """Follows one answer, since a name that an example defines may come up again after it."""

    def __init__(self) -> None:
        self._spellings = Spellings(())
        """Of the evidence for the claim that is being read."""
        self._language = ENGLISH
        """Of the latest prose, which the names in an example may be in too."""
        self._own: set[str] = set()
        self._instances: set[str] = set()
        """Variables that hold what a documented function gave."""

    def misspelled(self, scene: Scene, piece: Piece, spellings: Spellings) -> list[Finding]:
        """A finding against each wrong name, or one in favour of a code block whose names are all documented."""
        self._spellings = spellings
        if piece.shape is Shape.CODE:
            return self._of_code(scene, piece)
        self._language = scene.language
        wrong = [name.text for name in _names_in_prose(piece) if self._is_wrong_in_prose(name, piece.statement)]
        return [self._against(text, scene) for text in dict.fromkeys(wrong)]

    def _of_code(self, scene: Scene, piece: Piece) -> list[Finding]:
        code, is_settings = with_code_set_apart(_FENCE_LINE.sub("", piece.text)), piece.language in _SETTINGS
        if not is_settings:
            self._own |= defined_in(code)
            self._instances |= {name for name, maker in made_in(code) if self._is_documented_function(maker)}
        names = names_in(code, is_settings=is_settings)
        keys = [name for name in names if name.role is Role.KEY]
        # Where most keys are documented, the block is a file of that format, and the other keys should be as well.
        has_a_schema = is_settings and 2 * sum(key.text in self._spellings.names for key in keys) >= len(keys)
        unknown = [name for name in names if not self._is_known(name)]
        wrong = [n.text for n in unknown if self._is_wrong(n, in_code=True) or (has_a_schema and n.role is Role.KEY)]
        if wrong:
            return [self._against(text, scene) for text in dict.fromkeys(wrong)]
        undocumented = {name.text for name in unknown if name.role not in (Role.URL, Role.PATH)}
        self._own |= undocumented
        uses_the_evidence = any(name.text in self._spellings.names and not is_ordinary(name.text) for name in names)
        return [_ONLY_DOCUMENTED] if uses_the_evidence and not undocumented else []

    def _is_known(self, name: Name) -> bool:
        if self._is_a_foreign_placeholder(name):
            return True
        if name.role in (Role.URL, Role.PATH):
            return False
        is_own = name.text in self._own and name.role not in (Role.ARGUMENT, Role.FLAG)
        is_a_whole_package = "/" in name.text and name.text in self._spellings.text
        return is_own or is_a_whole_package or is_ordinary(name.text) or name.text in self._spellings.names

    def _is_a_foreign_placeholder(self, name: Name) -> bool:
        """As "TU_CLAVE" and "https://beispiel.de" are."""
        if not self._language.placeholders or name.role not in (Role.WORD, Role.URL, Role.PATH):
            return False
        text = name.text.split("/")[2] if name.role is Role.URL else name.text
        return not self._language.placeholders.isdisjoint(words(text))

    def _is_wrong_in_prose(self, name: Name, statement: str) -> bool:
        """Outside an example there are no variables, so any name that only a program would write must be documented."""
        if self._is_known(name) or denies(statement, name.text):
            return False
        if not self._language.is_english:
            # We cannot tell a suggested name from a stated one, nor how far a negation reaches.
            may_deny = name.role is not Role.URL and self._language.negates(statement)
            return not may_deny and self._is_wrong(name, in_code=False)
        must_exist = name.role is Role.FUNCTION or (name.role is Role.WORD and is_compound(name.text))
        return self._is_wrong(name, in_code=False) or (must_exist and not MAY_HAVE_NEW_NAMES.search(statement))

    def _is_wrong(self, name: Name, *, in_code: bool) -> bool:
        """Whether a name that the evidence lacks had to be in it."""
        match name.role:
            case Role.URL:
                return is_wrong_url(name.text, self._spellings, in_code=in_code)
            case Role.PATH:
                return is_wrong_path(name.text, self._spellings)
            case Role.PACKAGE:
                return True
            case Role.FUNCTION | Role.KEY:
                return self._resembles(name)
            case Role.FLAG | Role.SUBCOMMAND | Role.ARGUMENT | Role.MEMBER | Role.QUERY_KEY:
                return self._is_wrong_for_its_owner(name, in_code=in_code)
        return self._is_wrong_word(name.text, in_code=in_code)

    def _is_wrong_for_its_owner(self, name: Name, *, in_code: bool) -> bool:
        """A part of a command, a call, an object or a URL must be documented where that owner is."""
        spellings = self._spellings
        match name.role:
            case Role.FLAG:
                return name.owner in spellings.names or not in_code
            case Role.SUBCOMMAND:
                return name.owner in spellings.commands and not is_ordinary(name.owner) and name.owner not in self._own
            case Role.ARGUMENT:
                return self._is_documented_function(name.owner)
            case Role.QUERY_KEY:
                return name.owner in spellings.dotted
        is_theirs = self._is_documented_object(name.owner) or self._resembles(name)
        return is_theirs and not has_ordinary_members(name.owner)

    def _is_wrong_word(self, text: str, *, in_code: bool) -> bool:
        if text.isupper():
            return self._spellings.has_a_relative(text)
        # In an example, "user_id" may be the reader's variable whatever the evidence calls it.
        return (not in_code or "-" in text) and self._is_respelled(text)

    def _is_documented_function(self, name: str) -> bool:
        return name in self._spellings.functions and not is_ordinary(name)

    def _is_documented_object(self, name: str) -> bool:
        return name in self._instances or name.casefold() in self._spellings.receivers

    def _resembles(self, name: Name) -> bool:
        return self._is_respelled(name.text) or self._spellings.has_a_relative(name.text)

    def _is_respelled(self, text: str) -> bool:
        """A plain word or an HTTP header in another case is the same name."""
        other = self._spellings.other_spelling(text)
        return other is not None and (other.casefold() != text.casefold() or is_compound(text) or is_compound(other))

    def _against(self, text: str, scene: Scene) -> Finding:
        right = self._spellings.other_spelling(text)
        if right is None:
            return Finding(sentence=f"The evidence does not have {text}.", holds=False, words=(text,))
        passages = (e for e in scene.selection.entries if right in e.source.text[e.passage.start : e.passage.end])
        return Finding(
            sentence=f"The evidence has {right}, not {text}.", holds=False, words=(text,), entries=tuple(passages)[:1]
        )


def _is_the_subject(word: str, code: str) -> bool:
    """Whether a code span is about this word. The arguments of a command or a call may be the reader's own values."""
    return word.isupper() or code.startswith(word)


def _names_in_prose(piece: Piece) -> Iterator[Name]:
    """Those of its code spans, and what looks like code outside them. A field's own key and labels are not checked."""
    text = MARKER.sub(lambda marker: "" if marker["link"] or marker["wide"] else marker[0], piece.text)
    text = with_code_set_apart(text)
    for span in CODE_SPAN.findall(text):
        code = span.strip("`")
        names, own = names_in(code), defined_in(code) if " " in code else set()
        yield from (
            n for n in names if n.text not in own and (n.role is not Role.WORD or _is_the_subject(n.text, code))
        )
    plain = CODE_SPAN.sub(" ", text)
    if piece.shape is Shape.FIELD:
        yield from (name for name in urls_in(with_code_set_apart(piece.statement)) if name.role is Role.URL)
        return
    yield from (name for name in urls_in(plain) if name.role is Role.URL)
    yield from (Name(flag, Role.FLAG) for flag in flags_in(plain) if flag.startswith("--"))
    for word in _CODE_IN_PROSE.findall(" ".join(word for word in plain.split() if "://" not in word)):
        if word.endswith("()") or ("_" in word and is_compound(word)):
            yield from names_in(word)
