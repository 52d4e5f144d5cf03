"""The worksheet for one claim: the moments that it may mean, and which of its values are accounted for."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import TypeVar

from upheld.verification.derivations.calendar.moments import Moment
from upheld.verification.derivations.calendar.places import Zone, zone_after, zones_in
from upheld.verification.derivations.calendar.timeline import timeline_of
from upheld.verification.derivations.wording import in_english, topic_of
from upheld.verification.english.words import terms
from upheld.verification.findings import Scene
from upheld.verification.index import Entry
from upheld.verification.values import Value, same

Item = TypeVar("Item")

FEW_PASSAGES = 30
"""With no more dated passages than this, all are considered, and not only those that were selected."""
MOST_EQUALS = 3
"""With more candidates than this that are equally likely, the claim has not said which it means."""
_MOST_VALUES = 8
_MOST_MOMENTS = 60
_RECENT_VALUES = 6


def best_of(items: Iterable[Item], score: Callable[[Item], float]) -> list[Item]:
    """All that share the highest score."""
    scored = [(score(item), item) for item in items]
    highest = max((points for points, _ in scored), default=0)
    return [item for points, item in scored if points == highest]


def unique(items: Iterable[Item], key: Callable[[Item], Hashable]) -> list[Item]:
    """The first item with each key."""
    firsts: dict[Hashable, Item] = {}
    for item in items:
        firsts.setdefault(key(item), item)
    return list(firsts.values())


def _have(entries: Iterable[Entry], value: Value) -> bool:
    return any(other.dimension == value.dimension and same(value, other) for entry in entries for other in entry.values)


class Sheet:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.text = scene.statement
        self.timeline = timeline_of(scene.index)
        self.explained: dict[Value, Moment] = {}
        """The claim's dates and times that were worked out."""
        self.refuted: set[Value] = set()

    @cached_property
    def wording(self) -> str:
        """The claim, or the English for its cues."""
        return in_english(self.text, self.scene.language.code)

    def claimed(self, dimension: str) -> list[Value]:
        return [v for v in self.scene.values if v.dimension == dimension and not v.doubtful][:_MOST_VALUES]

    def open(self, dimension: str) -> list[Value]:
        """The claim's values that are neither in the evidence nor settled."""
        unsettled = [v for v in self.claimed(dimension) if v not in self.explained and v not in self.refuted]
        return [value for value in unsettled if not self.is_stated(value)]

    def written(self, value: Value) -> str:
        return self.text[value.start : value.end]

    def time_like(self, clock: Value, moment: Moment) -> str:
        """A moment's time on the kind of clock that the claim uses."""
        is_digital = self.written(clock)[-1].isdigit() and not clock.loose
        return replace(moment, day=None).in_figures() if is_digital else moment.time_in_words

    def is_stated(self, value: Value) -> bool:
        """Whether a selected passage has it, as a value of its own kind. A date may stand anywhere."""
        return _have(self.scene.selection.entries, value) or (value.dimension == "date" and self.is_anywhere(value))

    def is_anywhere(self, value: Value) -> bool:
        return _have(islice(self.scene.index.holders(value.keys[0]), FEW_PASSAGES), value)

    @cached_property
    def today(self) -> Moment | None:
        """On the user's calendar."""
        return self.timeline.today and self.local(self.timeline.today)

    @cached_property
    def nearby(self) -> list[Entry]:
        """The selected passages and the other fields of their records, the best first."""
        selection = self.scene.selection
        selected = dict.fromkeys([*selection.picks, *selection.entries])
        return list(dict.fromkeys(field for entry in selected for field in self.timeline.beside(entry)))

    @cached_property
    def moments(self) -> list[Moment]:
        """Those that the claim may be about. The statement of today's date is not one."""
        dated, today = self.timeline.dated, self.timeline.today
        entries = dict.fromkeys([*self.nearby, *(dated if len(dated) <= FEW_PASSAGES else ())])
        admitted = filter(self.scene.selection.scope.focus.admits, entries)
        moments = (moment for entry in admitted for moment in self.timeline.moments(entry))
        others = (m for m in moments if not (today and m.entry is today.entry and m.day == today.day))
        return list(islice(others, _MOST_MOMENTS))

    @cached_property
    def topic(self) -> frozenset[str]:
        return topic_of(self.text, self.scene.language)

    @cached_property
    def context_topic(self) -> frozenset[str]:
        return topic_of(self.scene.context.text, self.scene.language)

    def named(self, dimension: str) -> list[Moment]:
        """The moments of the claim's own dates or times, where those are stated or worked out."""
        grounded = [v for v in self.claimed(dimension) if v in self.explained or self.is_stated(v)]
        return [self.moment_of(value, self.text) for value in grounded]

    def recalled(self, dimension: str) -> list[Moment]:
        """Those that the answer gave just before."""
        recent = [said for said in self.scene.said[-_RECENT_VALUES:] if said.value.dimension == dimension]
        return [self.moment_of(said.value, said.statement) for said in recent if said.grounded]

    def moment_of(self, value: Value, statement: str) -> Moment:
        """What a date or a time of the answer means, with the year and the topic that the evidence gives it."""
        if statement is self.text and value in self.explained:
            return self.explained[value]
        if value.dimension == "clock":
            return Moment(minutes=int(value.amount), zone=zone_after(statement, value))
        twins = [moment for moment in self.moments if moment.agrees_with(value)]
        if len({twin.day for twin in twins}) == 1 and (twins[0].knows_year or not value.year):
            return replace(twins[0], topic=frozenset().union(*(twin.topic for twin in twins)))
        moment = self.timeline.date_of(value)
        return replace(moment, knows_year=False) if twins and not value.year else moment

    def likeliest(self, moments: Sequence[Moment]) -> list[Moment]:
        """Those that the claim's words point to. None if they point to many."""
        best = unique(best_of(moments, self._relevance), lambda moment: (moment.day, moment.minutes))
        if len(best) > MOST_EQUALS:
            best = [moment for moment in best if moment.entry in self.scene.selection.picks[:2]]
        return best if len(best) <= MOST_EQUALS else []

    def names_record_of(self, moment: Moment) -> int:
        """How many words of the name of a moment's record the claim has, and half as much for its context."""
        record = moment.entry.passage.record if moment.entry else None
        name = set(terms(record.name)) if record else set()
        return sum(weight * len(name & words) for weight, words in self._words)

    def zones_for(self, clock: Value) -> tuple[list[Zone], bool]:
        """The zones that a claimed time may be in, and whether the claim itself says so."""
        later = [value for value in self.claimed("clock") if value.start >= clock.start]
        if written := next(filter(None, (zone_after(self.text, value) for value in later[:2])), None):
            return [written], True
        elsewhere = unique((zone for _, zone in zones_in(self.text)), lambda zone: zone.rules)
        return (elsewhere or self.timeline.homes)[:MOST_EQUALS], False

    def local(self, moment: Moment) -> Moment:
        """A moment on the user's clock, if the evidence leaves no doubt where that is."""
        homes = self.timeline.homes if moment.zone else []
        return moment.seen_from(homes[0]) if len(homes) == 1 else moment

    @cached_property
    def _words(self) -> tuple[tuple[int, set[str]], ...]:
        return (2, set(terms(self.text))), (1, set(terms(self.scene.context.text)))

    def _relevance(self, moment: Moment) -> float:
        return (
            2 * bool(moment.topic & self.topic) + bool(moment.topic & self.context_topic) + self.names_record_of(moment)
        )
