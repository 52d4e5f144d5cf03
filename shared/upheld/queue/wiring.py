"""The shape in which the engine is told what to run. `upheld.service.wiring` fills it in."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from uuid import UUID

from sqlalchemy.orm import Session

from upheld.queue.runtime import Runtime
from upheld.queue.steps import Ending, Kind, Step
from upheld.queue.tables import Job


@dataclass(frozen=True, slots=True)
class Periodic:
    """Work that is done on a timer. Every delivery worker may do it at once: take rows with `SKIP LOCKED`."""

    run: Callable[[Runtime], None]
    every: float
    """Seconds."""

    @property
    def task_name(self) -> str:
        return f"upheld.{self.run.__name__}"


@dataclass(frozen=True, kw_only=True)
class Wiring:
    """Everything that runs in the background. Two things with one name are refused."""

    kinds: Sequence[Kind]
    steps: Sequence[Step]
    periodic: Sequence[Periodic]
    """Celery tasks, which Celery's beat sends."""
    deadlines: Sequence[Periodic]
    """These end the waits of live callers, so they run on a timer of the worker's own, even while Redis is down."""
    on_end: Sequence[Callable[[Runtime, Session, Mapping[Job, Ending]], None]]
    """Called in order with each batch of jobs that end, inside their transaction. Keep them quick."""
    on_erase: Sequence[Callable[[Session, Collection[UUID]], None]]
    """Called with the ids of locked jobs that are about to be erased, to remove what other jobs quote of them."""

    def __post_init__(self) -> None:
        names = [kind.name for kind in self.kinds]
        names += [task.task_name for task in self.steps] + [task.task_name for task in self.periodic]
        if repeated := [name for name, count in Counter(names).items() if count > 1]:
            raise ValueError(f"The wiring has more than one {repeated[0]}.")

    def kind(self, name: str) -> Kind:
        return {kind.name: kind for kind in self.kinds}[name]

    def step(self, name: str) -> Step:
        return {step.name: step for step in self.steps}[name]
