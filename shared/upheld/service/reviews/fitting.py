"""Fits a project's thresholds to its reviews. Each reviewed answer stands for its share of its stratum."""

from sqlalchemy import case, func, select
from sqlalchemy.orm import undefer

from upheld.queue.runtime import Runtime
from upheld.queue.tables import Job
from upheld.service.keys.service import Caller
from upheld.service.policies import service as policies
from upheld.service.reviews import service as marks
from upheld.service.reviews.sampling import DOUBTFUL_RISK, IS_LABELLED, Stratum, verdicts_of
from upheld.service.reviews.views import FitQuery
from upheld.thresholds.budgets import ReviewFit, StratumSample

_STRATUM = case(*((stratum.condition, stratum.value) for stratum in Stratum))


def fit(runtime: Runtime, caller: Caller, wanted: FitQuery) -> ReviewFit:
    """Thresholds for the policy in force. Nothing is applied."""
    from upheld.thresholds import fitting  # Here, so that no process loads SciPy until it must.

    gate = policies.pinned(runtime, caller.project_id, caller.policy_version).gate
    if wanted.block_on:
        gate = gate.model_copy(update={"block_on": tuple(wanted.block_on)})
    meant = wanted.conditions(caller.project_id)
    with runtime.transaction() as db:
        sizes = db.execute(select(*(func.count().filter(each.condition) for each in Stratum)).where(*meant)).one()
        rows = db.execute(select(Job, _STRATUM).where(*meant, IS_LABELLED).options(undefer(Job.result))).all()
        reviews = marks.standing(db, (job for job, _ in rows))

    answers, strata, checkers = [], [], set()
    for stratum, size in zip(Stratum, sizes, strict=True):
        truths = {job: marks.all_faithful(reviews[job.id]) for job, drawn_from in rows if drawn_from == stratum}
        ceiling = DOUBTFUL_RISK if stratum is Stratum.ALLOWED else 1
        for job, faithful in truths.items():
            result, weight = verdicts_of(job), max(size / len(truths), 1)
            checkers.add(result.checker)
            answers.append(fitting.Labelled(claims=result.claims, faithful=faithful, weight=weight, ceiling=ceiling))
        unfaithful = len(truths) - sum(truths.values())
        strata.append(StratumSample(stratum=stratum, answers=size, labelled=len(truths), unfaithful=unfaithful))
    unlabelled = [part.stratum for part in strata if part.answers and not part.labelled]
    found = fitting.fit(answers, gate, wanted, unlabelled=unlabelled)
    return ReviewFit(**dict(found), strata=strata, checkers=sorted(checkers))
