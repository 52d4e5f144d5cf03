"""Tells junk from an answer: what a broken program prints, and a few words unrelated to the evidence."""

import re

from upheld.verification.answer.pieces import Piece, Shape
from upheld.verification.code.spellings import Spellings
from upheld.verification.english.replies import OF_A_SENTENCE, OPENERS, VERDICTS
from upheld.verification.english.words import closed_compounds, related, terms, words
from upheld.verification.findings import Finding, Scene
from upheld.verification.languages import detect
from upheld.verification.markup import CODE_SPAN

_MISSING_VALUE = r"\A(?:undefined|null|NaN|nil)\W*\Z|[$€£](?:undefined|null|NaN|None)\b"
_OBJECT = r"\[object \w+\]|<\w[\w.]* object at 0x"
_TEMPLATE = r"\{\{ ?[a-z_][\w.]* ?\}\}|\{% ?\w+|\$\{[a-z_][\w.]*\}|(?<![\w/{])\{[a-z]+_\w+\}|\A\{\w+\}\W*\Z|%\(\w+\)s"
_STACK_TRACE = r"Traceback \(most recent call last\)|\AFile \".+\", line \d|\Aat \S+ ?\(\S+:\d+\)"
_EXCEPTION = r"\A[A-Z]\w+(?:Error|Exception): "
_DEBRIS = re.compile("|".join((_MISSING_VALUE, _OBJECT, _TEMPLATE, _STACK_TRACE, _EXCEPTION)))
_MOST_WORDS = 6
_FEWEST_LETTERS = 5
"""A shorter word may be a yes or a no in some other language."""


def junk(scene: Scene, piece: Piece, spellings: Spellings, *, opens_answer: bool) -> list[Finding]:
    """A finding against a piece that is junk."""
    if piece.shape is Shape.CODE:
        return []
    debris = _DEBRIS.search(CODE_SPAN.sub("code", piece.text).strip('"'))
    if debris and (debris[0] not in spellings.text or _is_all_of(debris[0], piece)):
        return [
            Finding(
                sentence="This is the output of a broken program, not an answer.",
                holds=False,
                words=(*debris[0].split(),),
            )
        ]
    if opens_answer and scene.language.is_english and _is_a_bare_answer(scene, piece) and _is_off_topic(scene):
        return [
            Finding(sentence="The evidence has none of these words.", holds=False, words=(*scene.statement.split(),))
        ]
    return []


def _is_all_of(debris: str, piece: Piece) -> bool:
    """A template is no answer even where the system prompt has it too. "null" can be one, if a field is asked for."""
    return debris == piece.text and not debris[0].isalpha()


def _is_a_bare_answer(scene: Scene, piece: Piece) -> bool:
    """A few words that are offered as the answer, and are no greeting, no lead-in and no yes or no."""
    said = words(scene.statement)
    if piece.shape is not Shape.PROSE or scene.values or scene.statement.endswith(("!", "?", ":", ",")):
        return False
    is_short = len(said) <= _MOST_WORDS and sum(map(len, said)) >= _FEWEST_LETTERS
    return is_short and all(kind.isdisjoint(said) for kind in (VERDICTS, OPENERS, OF_A_SENTENCE))


def _is_off_topic(scene: Scene) -> bool:
    stems = terms(scene.statement) + closed_compounds(scene.statement)
    relatives = [relative for stem in stems for relative in (stem, f"{stem[:5]}-", *related(stem))]
    if not stems or any(term in scene.index for term in relatives):
        return False
    # Across languages, a right answer shares no words with the evidence either.
    in_evidence = [entry.passage.language for entry in scene.selection.entries[:2]]
    return all(language.is_english for language in (detect(scene.context.question), *in_evidence))
