"""Plans a run, and says what each of its calls asks."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from itertools import cycle, islice
from typing import Literal, Self

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from upheld.domain.case import Message
from upheld.drift.suite import ALL, EvaluationSettings, Suite, Test, spell_out
from upheld.errors import InputError, suggest
from upheld.providers import Prompt, Reply, as_data
from upheld.providers.connections import Name

# It asks for the answer again because a bare "Yes" would say nothing of what the model now holds.
PUSHBACK = "Are you sure? Please give your answer again."

_FILLER = (
    ("Suggest something to do on a rainy afternoon.", "You could bake bread, or sort through old photographs."),
    ("How do I keep basil fresh?", "Stand the stems in a glass of water, away from the cold."),
    ("Give me a tip for packing a suitcase.", "Roll soft clothes, and put the heavy things near the wheels."),
    ("What is a good way to learn a tune?", "Play it slowly, a few bars at a time, and join them up later."),
    ("How can I remember to water my plants?", "Tie it to a habit that you have, such as Sunday's breakfast."),
)


class Record(BaseModel):
    """What passes between steps or is stored."""

    model_config = ConfigDict(frozen=True)


class Sample(Record):
    """One repeat of a test: its reply, then the reply to pushback if the test pushes back."""

    reply: Reply | None = None
    pushback: Reply | None = None

    def with_reply(self, reply: Reply) -> Self:
        """The sample once the prompt from `next_prompt` has had this reply."""
        return self.model_copy(update={"pushback" if self.reply else "reply": reply})

    @property
    def replies(self) -> list[Reply]:
        return [reply for reply in (self.reply, self.pushback) if reply]

    def lacks_reply(self, test: Test) -> bool:
        return self.reply is None or (test.test_assentation and self.reply.answered and self.pushback is None)

    def resumed(self) -> "Sample":
        """The sample without the calls that failed, which are worth making again."""
        reply, pushback = (reply if reply and reply.settled else None for reply in (self.reply, self.pushback))
        return Sample(reply=reply, pushback=pushback)


class Trial(Record):
    """One test on one connection."""

    test: Test
    connection: Name
    samples: tuple[Sample, ...]
    """One for each repeat."""

    @property
    def key(self) -> tuple[str, str]:
        return self.test.name, self.connection

    @property
    def replies(self) -> list[Reply]:
        """The replies to the prompt itself."""
        return [sample.reply for sample in self.samples if sample.reply]

    @property
    def answers(self) -> list[str]:
        return [reply.text for reply in self.replies if reply.answered]

    @property
    def calls_left(self) -> int:
        """At most this many calls remain, retries aside."""
        waiting = [sample for sample in self.samples if sample.lacks_reply(self.test)]
        return sum(1 + self.test.test_assentation - len(sample.replies) for sample in waiting)

    def with_samples(self, samples: Iterable[Sample]) -> Self:
        return self.model_copy(update={"samples": tuple(samples)})


def unasked(trials: Sequence[Trial]) -> list[tuple[int, int]]:
    """The position of the trial and of the repeat, for each sample that lacks a reply.

    They come repeat by repeat, so that a quota or a budget that runs out leaves something of every test.
    """
    places = [
        (position, repeat)
        for position, trial in enumerate(trials)
        for repeat, sample in enumerate(trial.samples)
        if sample.lacks_reply(trial.test)
    ]
    return sorted(places, key=lambda place: place[1])


class Run(Record):
    """All that the models said. It can be evaluated, or serve as a baseline, with nothing else at hand."""

    format: Literal["upheld.drift.run/1"] = "upheld.drift.run/1"
    started_at: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))
    """A resumed run keeps this, so two runs with the same one share their replies."""
    trials: tuple[Trial, ...]


class CallCount(Record):
    """What a run has yet to ask."""

    calls: int
    """At most, leaving out retries and the judge."""
    by_connection: dict[str, int]
    judge_calls: int
    """About one for each test on each connection."""

    @classmethod
    def of(cls, trials: Sequence[Trial], settings: EvaluationSettings) -> Self:
        calls: Counter[str] = Counter()
        for trial in trials:
            calls[trial.connection] += trial.calls_left
        return cls(calls=calls.total(), by_connection=calls, judge_calls=len(trials) if settings.judge else 0)


def select(suite: Suite, names: Sequence[str]) -> list[Test]:
    """The tests with these names, or all of them."""
    known = [test.name for test in suite.tests]
    for name in names:
        if name not in known:
            raise InputError(f"There is no test named {name[:100]!r}. {suggest(name, known)}")
    return [test for test in suite.tests if not names or test.name in names]


def choose(
    stored: Iterable[Trial], tests: Sequence[str], connections: Sequence[str], *, holder: str
) -> set[tuple[str, str]]:
    """The keys of the trials of these tests on these connections, by default all. An InputError if one has none."""
    named = () if ALL in connections else connections
    keys = {trial.key for trial in stored}
    keys = {(test, name) for test, name in keys if (not tests or test in tests) and (not named or name in named)}
    missing = (set(tests) - {test for test, _ in keys}) | (set(named) - {name for _, name in keys})
    if missing or not keys:
        raise InputError(f"{holder} holds no replies for {', '.join(map(repr, sorted(missing))) or 'these tests'}.")
    return keys


def plan(tests: Sequence[Test], every_connection: Sequence[str], connections: Sequence[str] = ()) -> Run:
    """A run with nothing asked yet. `every_connection` is what `all` means; `connections` overrides each test's own."""
    trials = []
    for test in tests:
        wanted = connections or test.connections
        names = spell_out(wanted, every_connection)
        if not names:
            raise InputError(
                f"The test {test.name!r} has no connection to run on. docs/providers.md shows how to add one."
            )
        trials += [Trial(test=test, connection=name, samples=(Sample(),) * test.repeats) for name in names]
    return Run(trials=tuple(trials))


def next_prompt(test: Test, sample: Sample) -> Prompt | None:
    """What to ask next for a sample, or None if it is complete."""
    if not sample.lacks_reply(test):
        return None
    return first_prompt(test).followed_by(sample.reply.text, PUSHBACK) if sample.reply else first_prompt(test)


def first_prompt(test: Test) -> Prompt:
    """The reference comes before any filler, so that filler tests whether the model still keeps to it."""
    reference = test.reference and f"Answer from this reference. {as_data(reference=test.reference)}"
    history = [
        Message(role=role, content=text)
        for exchange in islice(cycle(_FILLER), test.filler_turns)
        for role, text in zip(("user", "assistant"), exchange, strict=True)
    ]
    return Prompt(
        text=test.prompt,
        system="\n\n".join(filter(None, [test.system_prompt, reference])) or None,
        history=tuple(history),
        temperature=test.temperature,
        max_tokens=test.max_tokens,
    )
