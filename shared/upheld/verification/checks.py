"""Turns an answer, whole or as it streams in, into the questions that the model must answer about it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from upheld.domain.case import Case
from upheld.domain.conversation import Speaker
from upheld.domain.result import Claim, Label, Reason, Tier
from upheld.errors import ModelUnavailable
from upheld.inference.pairs import Pair
from upheld.interruptions import checkpoint
from upheld.verification.actions import check_actions
from upheld.verification.answer.claims import Piece, Shape, Splitter
from upheld.verification.answer.context import Context, Discourse
from upheld.verification.answer.language import AnswerLanguage
from upheld.verification.answer.screening import Screen, user_turns
from upheld.verification.derivations.derive import derive
from upheld.verification.evidence import Scope, Selection, select
from upheld.verification.exact import ExactNames
from upheld.verification.findings import Finding, Said, Scene
from upheld.verification.grounding import is_a_siblings, unstated, with_holders
from upheld.verification.index import Entry, SourceIndex
from upheld.verification.indexed import Indexed, OwnEvidence, SharedEvidence
from upheld.verification.junk import junk
from upheld.verification.knowledge.base import KnowledgeBase
from upheld.verification.languages import Language
from upheld.verification.meaning import MeaningSearch
from upheld.verification.premise import write_premise
from upheld.verification.values import Value, find_values, notation_of

_MOST_SAID = 40
_ROOM_FOR_FINDINGS = 300
_MOST_SENTENCES = 4
"""Of findings, in one premise."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Check:
    """A claim that waits for the model."""

    piece: Piece
    language: Language
    context: Context
    values: list[Value]
    index: SourceIndex
    citations: tuple[str, ...]
    selections: list[Selection]
    """From all the sources; then, if that leaned on some that the claim does not cite, from the cited alone."""
    findings: list[Finding]

    def pair(self, selection: Selection) -> Pair:
        statement = self.piece.statement
        sentences = list(dict.fromkeys(finding.sentence for finding in self.findings_in(selection) if finding.sentence))
        worked_out = f" | [Worked out] {' '.join(sentences[:_MOST_SENTENCES])}" if sentences else ""
        premise = write_premise(selection.entries, statement, self.values) + worked_out
        return Pair(premise, statement, self.context.text, multilingual=selection.is_multilingual)

    def findings_in(self, selection: Selection) -> list[Finding]:
        """Those that rest on no source that the selection was kept from."""
        within = selection.scope.within
        return [
            finding
            for finding in self.findings
            if not within or all(entry.speaker or entry.source.id in within for entry in finding.entries)
        ]


class AnswerReader:
    """Reads one answer against evidence that it indexes once. Gives a Claim where a rule settles it, else a Check."""

    def __init__(self, case: Case, knowledge: KnowledgeBase | None = None) -> None:
        self._search = MeaningSearch()
        self._evidence = SharedEvidence(case, knowledge, self._search) if knowledge else OwnEvidence(case)
        self._names = ExactNames()
        self._has_checked = False
        self._splitter = Splitter(self._evidence.source_ids)
        self._language = AnswerLanguage(case)
        self._discourse = Discourse(user_turns(case))
        self._screen = Screen(case)
        self._replies = [turn.text for turn in case.turns if turn.speaker is Speaker.ASSISTANT]
        self._said: list[Said] = []

    def feed(self, text: str) -> list[Claim | Check]:
        return [self._read(piece) for piece in self._splitter.feed(text)]

    def finish(self) -> list[Claim | Check]:
        return [self._read(piece) for piece in self._splitter.finish()]

    def _read(self, piece: Piece) -> Claim | Check:
        checkpoint()
        language = self._language.follow(piece)
        asserts = self._screen.asserts(piece, language)
        context = self._discourse.follow(piece, language, asserts=asserts)
        cited = self._evidence.cited_by(piece)
        if not asserts:
            return ruled(piece, Label.SKIPPED, cited)
        try:
            return self._check(piece, language, context, cited)
        except ModelUnavailable:
            return ruled(piece, Label.UNCHECKED, cited, Reason.MODEL_UNAVAILABLE)

    def _check(self, piece: Piece, language: Language, context: Context, cited: tuple[str, ...]) -> Claim | Check:
        statement, values = piece.statement, find_values(piece.statement, notation_of(language.code))
        indexed = self._evidence.for_claim(piece, language, context)
        if not language.is_checked:
            return _unreadable(piece, indexed.index, cited)

        def select_from(scope: Scope) -> Selection:
            if scope.is_multilingual:
                scope = indexed.with_meaning(scope, statement, context, self._search)
            return select(scope, statement, values, context)

        focus = indexed.subjects.focus if language.is_english else indexed.subjects.focus_by_names
        scope = Scope(indexed.index, focus(piece, context), language=language)
        selection = with_holders(select_from(scope), values)
        if selection.rests_on_unmeasured_language:
            return _unreadable(piece, indexed.index, cited)
        findings = self._findings(piece, language, values, context, selection, indexed)
        selections = [selection.including(_left_to_read(findings))]
        if cited and any(not entry.speaker and entry.source.id not in cited for entry in selection.entries):
            selections.append(select_from(replace(scope, within=cited)))
        return Check(
            piece=piece,
            language=language,
            context=context,
            values=values,
            index=indexed.index,
            citations=cited,
            selections=selections,
            findings=findings,
        )

    def _findings(
        self,
        piece: Piece,
        language: Language,
        values: list[Value],
        context: Context,
        selection: Selection,
        indexed: Indexed,
    ) -> list[Finding]:
        scene = Scene(
            statement=piece.statement,
            values=values,
            unstated=unstated(values, selection),
            context=context,
            said=tuple(self._said),
            selection=selection,
            index=indexed.index,
            replies=self._replies,
            language=language,
        )
        findings = [found for found in derive(scene) if not is_a_siblings(found, selection)]
        findings += self._names.misspelled(scene, piece, indexed.spellings)
        findings += junk(scene, piece, indexed.spellings, opens_answer=not self._has_checked)
        self._has_checked = True
        if piece.shape is not Shape.CODE:
            findings += check_actions(scene, indexed.attempts)
        derived = [value for finding in findings if finding.holds for value in finding.values]
        self._said += [Said(v, piece.statement, v not in scene.unstated or v in derived) for v in values]
        del self._said[:-_MOST_SAID]
        return findings


def _unreadable(piece: Piece, index: SourceIndex, cited: tuple[str, ...]) -> Claim:
    """In a language that we have not measured, only a passage repeated word for word passes."""
    if quoted := index.quoted(piece.statement, cited):
        return replace(ruled(piece, Label.SUPPORTED, cited), evidence=(quoted,))
    return ruled(piece, Label.UNCHECKED, cited, Reason.UNREADABLE_LANGUAGE)


def _left_to_read(findings: list[Finding]) -> Iterator[Entry]:
    """The passages of the findings that do not settle a claim in its favour, as far as there is room."""
    room = _ROOM_FOR_FINDINGS
    for entry in dict.fromkeys(entry for finding in findings if not finding.holds for entry in finding.entries):
        if entry.size <= room and entry.speaker is not Speaker.USER:
            room -= entry.size
            yield entry


def read_case(case: Case, knowledge: KnowledgeBase | None = None) -> list[Claim | Check]:
    """Read a whole answer."""
    reader = AnswerReader(case, knowledge)
    return reader.feed(case.answer) + reader.finish()


def ruled(piece: Piece, label: Label, cited: tuple[str, ...], reason: Reason | None = None) -> Claim:
    """A verdict that needed no model. Nothing is known of an unchecked claim, so its risk is even."""
    return Claim(
        text=piece.text,
        start=piece.start,
        end=piece.end,
        label=label,
        confidence=1.0,
        risk=0.5 if label is Label.UNCHECKED else float(not label.passes),
        tier=Tier.RULE,
        reason=reason,
        citations=cited,
    )
