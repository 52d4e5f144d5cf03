"""Reviewing verdicts, and teaching the gate."""

from typing import Annotated
from uuid import UUID

from fastapi import Query

from upheld.server.views import Page
from upheld.service.reviews import fitting, mistakes, queue, replay
from upheld.service.reviews import service as marks
from upheld.service.reviews.sampling import AnswerFilter
from upheld.service.reviews.views import (
    FitQuery,
    QueuedAnswer,
    QueueFilter,
    Replay,
    ReplayForm,
    ReviewFilter,
    ReviewForm,
    ReviewView,
)
from upheld.thresholds.budgets import ReviewFit
from upheld_api.downloads import JsonLines
from upheld_api.routing import Admin, Reviewer, Service, Viewer, api_router

router = api_router("reviews")


@router.get("/reviews/queue")
def get_review_queue(wanted: Annotated[QueueFilter, Query()], caller: Viewer, runtime: Service) -> Page[QueuedAnswer]:
    """Answers to review: blocked, flagged, doubtful and allowed ones in turn, each drawn at random."""
    with runtime.transaction() as db:
        return queue.page(db, caller.project_id, wanted)


@router.post("/jobs/{job_id}/reviews", status_code=201)
def add_review(job_id: UUID, form: ReviewForm, caller: Reviewer, runtime: Service) -> ReviewView:
    """Mark the verdict on one claim right or wrong. The verdict stays as it is."""
    with runtime.transaction() as db:
        return marks.add(db, caller, job_id, form)


@router.get("/reviews")
def list_reviews(wanted: Annotated[ReviewFilter, Query()], caller: Viewer, runtime: Service) -> Page[ReviewView]:
    """Reviews, newest first. The latest review of a claim stands."""
    with runtime.transaction() as db:
        return marks.page(db, caller.project_id, wanted)


@router.get("/reviews/fit")
def fit_thresholds(wanted: Annotated[FitQuery, Query()], caller: Viewer, runtime: Service) -> ReviewFit:
    """Thresholds that keep a budget, from the reviews. Nothing is applied."""
    return fitting.fit(runtime, caller, wanted)


@router.get("/reviews/mistakes", response_class=JsonLines, status_code=200)
def export_mistakes(wanted: Annotated[AnswerFilter, Query()], caller: Viewer, runtime: Service) -> JsonLines:
    """The answers with a verdict that was marked wrong, as JSON Lines for `upheld evaluate`."""
    return JsonLines.of(mistakes.export_lines(runtime, caller.project_id, wanted))


@router.post("/policy/replay")
def replay_policy(form: ReplayForm, caller: Admin, runtime: Service) -> Replay:
    """What this gate would have decided about past answers. Nothing changes."""
    return replay.replay(runtime, caller.project_id, form)
