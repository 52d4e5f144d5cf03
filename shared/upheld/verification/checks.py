"""Turns an answer, whole or as it streams in, into the questions that the model must answer about it."""

from dataclasses import dataclass, replace

from upheld.domain.case import Case
from upheld.domain.result import Claim, Label, Reason, Tier
from upheld.inference.pairs import Pair
from upheld.verification.answer import citations
from upheld.verification.answer.claims import Piece, Shape, Splitter
from upheld.verification.answer.context import Context, Discourse
from upheld.verification.derivations.derive import derive
from upheld.verification.english.smalltalk import ASSENT, asserts_nothing
from upheld.verification.evidence import Selection, select
from upheld.verification.findings import Finding, Said, Scene
from upheld.verification.index import SourceIndex
from upheld.verification.language import is_readable
from upheld.verification.values import Value, find_values, same

_MOST_SAID = 40


@dataclass(frozen=True, slots=True, kw_only=True)
class Check:
    """A claim that waits for the model."""

    piece: Piece
    context: Context
    values: list[Value]
    index: SourceIndex
    citations: tuple[str, ...]
    selections: list[Selection]
    """From all the sources; then, if that leaned on some that the claim does not cite, from the cited alone."""
    findings: list[Finding]

    def pair(self, selection: Selection) -> Pair:
        statement = self.piece.statement
        return Pair(selection.premise(statement, self.values), statement, self.context.text)


class Reader:
    """Reads one answer against sources that it indexes once. Gives a Claim where a rule settles it, else a Check."""

    def __init__(self, case: Case) -> None:
        self._source_ids = [source.id for source in case.sources]
        self._index = SourceIndex(case.sources)
        self._splitter = Splitter(self._source_ids)
        self._discourse = Discourse(case.question, case.history)
        self._said: list[Said] = []

    def feed(self, text: str) -> list[Claim | Check]:
        return [self._read(piece) for piece in self._splitter.feed(text)]

    def finish(self) -> list[Claim | Check]:
        return [self._read(piece) for piece in self._splitter.finish()]

    def _read(self, piece: Piece) -> Claim | Check:
        statement = piece.statement
        asserts = bool(statement) if piece.shape is Shape.CODE else not asserts_nothing(statement)
        asserts = self._discourse.awaits_yes_or_no if ASSENT.fullmatch(statement) else asserts
        context = self._discourse.follow(piece, asserts=asserts)
        cited = citations.cited(piece.markers, self._source_ids)
        if not asserts:
            return ruled(piece, Label.SKIPPED, cited)

        values = find_values(statement)
        selections = [select(self._index, statement, values, context)]
        nearest = "".join(pick.passage.text for pick in selections[0].picks[:1])
        if piece.shape is not Shape.CODE and not is_readable(statement, nearest):
            if quoted := self._index.quoted(statement, cited):
                return replace(ruled(piece, Label.SUPPORTED, cited), evidence=(quoted,))
            return ruled(piece, Label.UNCHECKED, cited, Reason.UNREADABLE_LANGUAGE)
        if cited and any(entry.source.id not in cited for entry in selections[0].entries):
            selections.append(select(self._index, statement, values, context, within=cited))
        stated = [value for entry in selections[0].entries for value in entry.values]
        unstated = [value for value in values if not any(same(value, other) for other in stated)]
        scene = Scene(
            statement=statement,
            values=values,
            unstated=unstated,
            context=context,
            said=tuple(self._said),
            selection=selections[0],
            index=self._index,
        )
        findings = derive(scene)
        derived = [value for finding in findings if finding.holds for value in finding.values]
        self._said += [Said(value, statement, value not in unstated or value in derived) for value in values]
        del self._said[:-_MOST_SAID]
        return Check(
            piece=piece,
            context=context,
            values=values,
            index=self._index,
            citations=cited,
            selections=selections,
            findings=findings,
        )


def read_case(case: Case) -> list[Claim | Check]:
    """Read a whole answer."""
    reader = Reader(case)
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
