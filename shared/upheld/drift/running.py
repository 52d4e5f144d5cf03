"""Takes a run through its steps in this process."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from upheld.drift.judging import HISTORY, judge
from upheld.drift.measuring import measure
from upheld.drift.suite import EvaluationSettings, Test
from upheld.drift.trials import Run, Sample, Trial, first_prompt, next_prompt, unasked
from upheld.drift.verdicts import TrialOutcome, conclude
from upheld.providers import Chat, Provider

if TYPE_CHECKING:
    from upheld.verification.verifier import Verifier

Keep = Callable[[int, int, Sample], object]
"""Takes a trial's position, a repeat's, and that sample so far. It is called from several threads."""


def collect(run: Run, providers: Mapping[str, Provider], keep: Keep) -> None:
    """Make the calls that a run still lacks, on all its connections at once."""

    def complete(provider: Provider, place: tuple[int, int]) -> None:
        trial = run.trials[place[0]]
        sample = trial.samples[place[1]]
        while prompt := next_prompt(trial.test, sample):
            sample = sample.with_reply(provider.chat(prompt))
            keep(*place, sample)

    def drain(name: str) -> None:
        own = [place for place in unasked(run.trials) if run.trials[place[0]].connection == name]
        list(providers[name].map(partial(complete, providers[name]), own))

    with ThreadPoolExecutor(len(providers)) as pool:
        try:
            list(pool.map(drain, providers))
        except BaseException:
            for provider in providers.values():
                provider.interrupt()
            raise


def resume(planned: Run, stored: Run) -> Run:
    """A plan with the replies that a stored run already has to the same prompts."""
    kept = {trial.key: trial for trial in stored.trials}

    def filled(trial: Trial) -> Trial:
        if trial.key not in kept or first_prompt(kept[trial.key].test) != first_prompt(trial.test):
            return trial
        samples = [*(sample.resumed() for sample in kept[trial.key].samples), *trial.samples]
        return trial.with_samples(samples[: len(trial.samples)])

    return Run(started_at=stored.started_at, trials=tuple(map(filled, planned.trials)))


def stored_trials(runs: Iterable[Run], tests: Sequence[Test], *, newest_only: bool) -> Iterator[tuple[Trial, datetime]]:
    """The trials of these tests, from runs that come newest first, each with the time of its run.

    A trial takes its test as it is now, so that an edited criterion applies, unless it would now ask something else.
    """
    current = {test.name: test for test in tests}
    seen = set()
    for run in runs:
        for trial in run.trials:
            if (test := current.get(trial.test.name)) and not (newest_only and trial.key in seen):
                seen.add(trial.key)
                if test.prompt == trial.test.prompt:
                    trial = trial.model_copy(update={"test": test.model_copy(update=_how_asked(trial.test))})
                yield trial, run.started_at


def _how_asked(test: Test) -> dict[str, object]:
    return test.model_dump(include={"system_prompt", "test_assentation"})


def evaluate(
    trial: Trial,
    started_at: datetime,
    verifier: "Verifier",
    settings: EvaluationSettings,
    judge_model: Chat | None = None,
    history: Iterable[Run] = (),
) -> TrialOutcome:
    """Measure, judge and conclude. `history` comes newest first, and is read only if the settings ask for it."""
    measured = measure(trial, verifier)
    judgement = None
    if judge_model and measured.answers:
        before = (old for run in history if run.started_at < started_at for old in run.trials if old.key == trial.key)
        earlier = list(islice(before, HISTORY if settings.use_historical_context else 0))
        judgement = judge(trial, judge_model, settings, earlier)
    return conclude(trial, measured, judgement, settings, started_at)
