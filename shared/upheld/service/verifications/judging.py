"""The judge tier of a project. Its steps run on the provider pool, so inference never waits for them."""

import time
from collections.abc import Sequence

from pydantic import TypeAdapter
from sqlalchemy import func, select, update

from upheld.domain.case import Case
from upheld.domain.policy import is_doubtful
from upheld.domain.result import Claim
from upheld.errors import InputError
from upheld.judging.judge import TIMED_OUT, Judge, unheard
from upheld.queue import tasks
from upheld.queue.events import Subject
from upheld.queue.pools import Pool, Priority
from upheld.queue.runtime import Runtime
from upheld.queue.steps import Next, Step, Work
from upheld.queue.tables import Task
from upheld.service.collections import pins as collections
from upheld.service.connections import service as connections
from upheld.service.policies import service as policies
from upheld.store.columns import Json

CLAIMS = TypeAdapter(list[Claim])
_DEADLINE = "judge_deadline"


def refer(work: Work, claims: Sequence[Claim], step: Step, carried: Json) -> Next | None:
    """Send the task on to a step that calls `review`, if the project has a judge and a claim is doubtful."""
    rules = policies.of(work).judge
    if rules is None or not any(is_doubtful(claim, rules) for claim in claims):
        return None
    # Someone waits for a live answer, so its time runs while it queues. A batch would only time itself out.
    deadline = None if work.job.bulk else time.time() + rules.timeout_seconds
    return Next(step, {**carried, "claims": CLAIMS.dump_python(list(claims), mode="json"), _DEADLINE: deadline})


def review(work: Work, case: Case, *, escalated: int = 0) -> list[Claim]:
    """The claims that `refer` sent, after the judge. Whatever goes wrong, they keep their local verdicts."""
    rules, deadline = policies.of(work).judge, work.task.input[_DEADLINE]
    assert rules
    claims = CLAIMS.validate_python(work.task.input["claims"])
    failure = TIMED_OUT
    if deadline is None or time.time() < deadline:
        try:
            judge = Judge(connections.provider(work, rules.connection), **rules.model_dump(exclude={"connection"}))
        except InputError as error:
            failure = str(error)
        else:
            shown, _ = collections.with_evidence(work, case, claims)
            return judge.review(shown, claims, escalated=escalated, seconds=deadline and deadline - time.time())
    return [unheard(claim, rules.connection, failure) if is_doubtful(claim, rules) else claim for claim in claims]


def enforce_judge_deadlines(runtime: Runtime) -> None:
    """If the provider pool is full or gone, let the inference pool end the wait. That takes no call."""
    late = select(Task.id).where(
        Task.pool == Pool.PROVIDERS, ~Task.bulk, Task.due <= func.now(), Task.input[_DEADLINE].as_float() < time.time()
    )
    move = update(Task).where(Task.id.in_(late.with_for_update(skip_locked=True))).values(pool=Pool.INFERENCE)
    with runtime.transaction() as db:
        for moved in db.execute(move.returning(Task.id, Task.step, Task.job_id)).all():
            tasks.send(runtime, db, Subject(*moved), runtime.queue_for(db, Pool.INFERENCE).at(Priority.LONG))
