"""What another gate would have decided, from the stored verdicts. No model runs, and nothing changes."""

from collections import Counter
from uuid import UUID

from sqlalchemy import select
from sqlalchemy.orm import undefer

from upheld.domain.policy import decide, gate
from upheld.domain.result import Decision
from upheld.queue.runtime import Runtime
from upheld.queue.tables import Job
from upheld.server.views import Paging, paginate
from upheld.service.reviews import service as marks
from upheld.service.reviews.sampling import asked, verdicts_of
from upheld.service.reviews.views import Change, ChangedAnswer, Replay, ReplayForm

_JOBS_PER_TRANSACTION = 500
_EXAMPLES = 20


def replay(runtime: Runtime, project_id: UUID, form: ReplayForm) -> Replay:
    query = select(Job).where(*form.conditions(project_id)).options(undefer(Job.result))
    before: Counter[Decision] = Counter()
    after: Counter[Decision] = Counter()
    changes: dict[tuple[Decision, Decision], Change] = {}
    cursor = None
    while left := form.limit - before.total():
        with runtime.transaction() as db:
            paging = Paging(cursor=cursor, limit=min(left, _JOBS_PER_TRANSACTION))
            found = paginate(db, query, [Job.created_at, Job.id], paging, lambda job: job)
            reviews = marks.standing(db, found.items)
        for job in found.items:
            result = verdicts_of(job)
            was, now = result.decision, decide(result.claims, form.gate)
            before[was] += 1
            after[now] += 1
            if was is now:
                continue
            reviewed, faithful = reviews[job.id], None
            if not marks.all_faithful(reviewed) or reviewed.keys() >= set(asked(result)):
                faithful = marks.all_faithful(reviewed)
            change = changes.setdefault((was, now), Change(before=was, after=now))
            change.answers += 1
            change.faithful += faithful is True
            change.unfaithful += faithful is False
            if len(change.examples) < _EXAMPLES:
                deciding = max(result.claims, key=lambda claim: (gate(claim, form.gate) is now, claim.risk))
                change.examples.append(ChangedAnswer(job_id=job.id, claim=deciding.text, faithful=faithful))
        if not (cursor := found.next_cursor):
            break
    return Replay(
        answers=before.total(),
        truncated=cursor is not None,
        before={decision: before[decision] for decision in Decision},
        after={decision: after[decision] for decision in Decision},
        changes=sorted(changes.values(), key=lambda change: -change.answers),
    )
