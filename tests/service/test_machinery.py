"""Leases, turns and outcomes, driven by hand."""

import threading
from uuid import UUID

import pytest

from tests.service.stack import ALLOWED, BLOCKED
from upheld.errors import InputError
from upheld.queue import endings, outcomes, tasks
from upheld.queue.pools import Pool, Priority
from upheld.queue.runner import Runner
from upheld.queue.steps import Done, Failed, FanOut, Kind, Next, Part, Step
from upheld.service.jobs import service as intake
from upheld.service.jobs.views import JobOptions
from upheld.service.keys import service as keys


def submit(rig, kind, count=1, **options):
    caller = keys.authenticate(rig.runtime, rig.project.key)
    bodies = [JobOptions(metadata={"n": n}, **options) for n in range(count)]
    with rig.runtime.transaction() as db:
        jobs, _ = intake.submit(rig.runtime, db, caller, kind, bodies, lambda body: body.metadata, bulk=False)
    return [{"id": str(job.id)} for job in jobs]


def kind_of(run, pool=Pool.PROVIDERS, **options):
    return Kind("test", Step("test", pool, run, **options))


def claim(rig, *, pool=Pool.INFERENCE, bulk=False, batch=8):
    """What a worker does just before it dies."""
    return [task for _, task in tasks.claim(rig.runtime, pool, bulk=bulk, batch=batch, max_failures=99)]


def entries(rig):
    audit = rig.project.ok("GET", "/v1/ledger/verify")
    assert audit["ok"]
    return audit["entries"]


def test_a_job_fans_out_moves_between_pools_and_joins_in_order(rig):
    total = Step("total", Pool.INFERENCE, lambda batch: [Done({"parts": list(batch[0].parts())}, {"parts": 3})])
    square = Step("square", Pool.INFERENCE, lambda batch: [Part({"n": batch[0].task.input["n"] ** 2})])
    fetch = Step("fetch", Pool.PROVIDERS, lambda batch: [Next(square, batch[0].task.input)])
    [job] = submit(rig, kind_of(lambda batch: [FanOut(fetch, [{"n": 1}, {"n": 2}, {"n": 3}], then=total)]))

    while rig.run_batch(Pool.PROVIDERS):
        pass
    assert len(claim(rig)) == 1
    rig.work()

    assert rig.project.job(job).items() >= {"status": "running", "progress": {"done": 2, "total": 3}}.items()
    rig.skip_ahead()
    rig.work()
    assert rig.project.job(job)["result"] == {"parts": [{"n": 1}, {"n": 4}, {"n": 9}]}
    assert entries(rig) == 1
    assert rig.sql("SELECT (SELECT count(*) FROM units) + (SELECT count(*) FROM part_outputs)") == [(0,)]


def test_a_fan_out_of_nothing_goes_straight_on(rig):
    last = Step("last", Pool.PROVIDERS, lambda batch: [Done({"parts": list(batch[0].parts())}, {})])
    [job] = submit(rig, kind_of(lambda batch: [FanOut(last, [], then=last)]))
    rig.work()
    assert rig.project.job(job)["result"] == {"parts": []}


def test_a_delayed_step_waits_without_failing(rig):
    last = Step("last", Pool.PROVIDERS, lambda batch: [Done({"failures": batch[0].task.failures}, {})])
    [job] = submit(rig, kind_of(lambda batch: [Next(last, delay=3600)]))
    rig.work()
    assert rig.project.job(job)["status"] == "running"
    rig.skip_ahead()
    rig.work()
    assert rig.project.job(job)["result"] == {"failures": 0}


@pytest.mark.parametrize("late_comes_first", [True, False])
def test_the_outcome_of_a_lost_lease_is_dropped(rig, late_comes_first):
    job = rig.project.submit()
    [frozen] = claim(rig)
    assert claim(rig) == []
    rig.skip_ahead()
    [current] = claim(rig)

    results = [(frozen, Failed("late", "Too late.")), (current, Done({}, {}))]
    for result in results if late_comes_first else reversed(results):
        outcomes.commit(rig.runtime, [result])

    assert (rig.project.job(job)["status"], entries(rig)) == ("done", 1)


def test_a_renewed_lease_is_not_claimed(rig):
    rig.project.submit()
    held = claim(rig)
    rig.skip_ahead()
    tasks.renew(rig.runtime, held)
    assert claim(rig) == []


def test_a_job_that_keeps_killing_its_worker_fails_alone_and_can_be_retried(rig):
    deadly, neighbour = rig.project.submit(), rig.project.submit()
    assert len(claim(rig)) == 2
    for _ in range(2):
        rig.skip_ahead()
        assert [task.job_id for task in claim(rig)] == [UUID(deadly["id"])]
    rig.skip_ahead()
    rig.work()

    assert rig.project.job(deadly)["error"]["code"] == "worker_lost"
    assert rig.project.job(neighbour)["status"] == "done"
    again = rig.project.ok("POST", f"/v1/jobs/{deadly['id']}/retry")
    rig.work()
    assert rig.project.job(again).items() >= {"parent_id": deadly["id"], "decision": "blocked"}.items()
    assert entries(rig) == 3


def test_a_process_runs_one_last_attempt_at_a_time(rig):
    runner, beside = Runner(rig.runtime, Pool.PROVIDERS, batch=1), []

    def run(batch):
        other = threading.Thread(target=lambda: beside.append(runner.run_batch()))
        other.start()
        other.join()
        return [Done({}, {})]

    submit(rig, kind_of(run), 2)
    rig.sql("UPDATE units SET failures = 2")
    assert runner.run_batch()
    assert beside == [False]


def test_a_step_that_raises_fails_only_its_own_job_and_quotes_nothing(rig):
    def run(batch):
        numbers = [work.job.request["n"] for work in batch]
        if 0 in numbers:
            raise RuntimeError("Zebulon")
        if 1 in numbers:
            raise InputError("This cannot work.")
        return [Done({}, {}) for _ in batch]

    jobs = submit(rig, kind_of(run, batched=True), 3)
    for _ in range(3):
        rig.skip_ahead()
        rig.work()

    raising, invalid, sound = map(rig.project.job, jobs)
    assert raising["error"]["code"] == "internal_error"
    assert "RuntimeError" in raising["error"]["message"]
    assert "Zebulon" not in raising["error"]["message"]
    assert invalid["error"] == {"code": "invalid_input", "message": "This cannot work."}
    assert (sound["status"], entries(rig)) == ("done", 3)


def test_an_outcome_that_cannot_be_stored_fails_only_its_own_job_and_says_so(rig):
    def run(batch):
        return [Done({}, {"risk": 0.5 if work.job.request["n"] else float("nan")}) for work in batch]

    unstorable, neighbour = submit(rig, kind_of(run, batched=True), 2)
    rig.run_batch(Pool.PROVIDERS)
    assert rig.project.job(neighbour)["status"] == "done"

    for _ in range(2):
        rig.skip_ahead()
        rig.work()
    assert (rig.project.job(unstorable)["error"]["code"], entries(rig)) == ("internal_error", 2)


def test_a_step_past_its_timeout_is_reported_as_stuck(rig):
    runner = Runner(rig.runtime, Pool.PROVIDERS, batch=1)
    [job] = submit(rig, kind_of(lambda batch: [Done({"stuck": len(runner.stuck())}, {})], timeout=0))
    runner.run_batch()
    assert (rig.project.job(job)["result"], runner.stuck()) == ({"stuck": 1}, [])


def test_nothing_of_an_ending_is_kept_if_any_of_it_fails(rig, receiver):
    rig.project.ok("POST", "/v1/webhooks", {"url": receiver.url})
    job = rig.project.submit()
    rig.sql("REVOKE INSERT ON ledger_entries FROM upheld_app")

    rig.run_batch()

    assert rig.project.job(job).items() >= {"status": "running", "result": None}.items()
    assert rig.project.ok("GET", "/v1/deliveries")["items"] == []


def test_projects_take_turns_however_many_jobs_one_has_waiting(rig):
    other = rig.operator.new_project()
    rig.project.ok("POST", "/v1/verifications/batch", {"cases": [ALLOWED] * 50})
    claim(rig, bulk=True)
    other.ok("POST", "/v1/verifications/batch", {"cases": [ALLOWED] * 50})

    projects = [str(task.project_id) for task in claim(rig, bulk=True, batch=21)]

    assert sorted(map(projects.count, (rig.project.id, other.id))) == [10, 11]


def test_a_long_answer_runs_alone_so_that_short_ones_do_not_wait_in_its_batch(rig):
    short = [rig.project.submit()]
    long = rig.project.submit(answer="Repairs take a week. " * 200)
    short.append(rig.project.submit())

    assert [str(task.job_id) for task in claim(rig)] == [job["id"] for job in short]
    rig.project.submit()
    assert [str(task.job_id) for task in claim(rig)] == [long["id"]]


def test_a_long_answer_or_a_large_stored_source_has_a_lane_of_its_own(rig, wakes):
    rig.project.ok("PUT", "/v1/sources/manual", {"text": "Repairs take a week. " * 10_000})
    rig.project.submit(answer="Repairs take a week. " * 200)
    rig.project.submit(source_ids=["manual"])
    assert tasks.overdue(rig.runtime, Pool.INFERENCE, 0) == {Priority.LONG}
    short = rig.project.submit()

    runner = Runner(rig.runtime, Pool.INFERENCE, batch=8)
    assert [runner.run_batch(lane=Priority.LIVE, scorer=rig.scorer) for _ in range(2)] == [True, False]
    assert rig.project.job(short)["status"] == "done"
    assert [lane for _, lane in wakes] == [Priority.LONG, Priority.LONG, Priority.LIVE]


def test_a_job_that_joins_a_long_line_wakes_nobody(rig, wakes):
    for count in (1, 20, 1):
        submit(rig, kind_of(lambda batch: []), count)
    assert len(wakes) == 2


def test_a_call_is_given_less_time_than_its_step_and_its_job_have(rig):
    kind = kind_of(lambda batch: [Done({"seconds": batch[0].seconds_left}, {})], timeout=5000)
    jobs = submit(rig, kind) + submit(rig, kind, deadline_seconds=3000)
    rig.work()
    unhurried, hurried = (rig.project.job(job)["result"]["seconds"] for job in jobs)
    assert 0 < hurried < 3000 < unhurried < 5000


def test_live_work_has_a_lane_that_bulk_work_cannot_enter(rig):
    rig.project.ok("POST", "/v1/verifications/batch", {"cases": [ALLOWED] * 5})
    live = rig.project.submit(BLOCKED)
    assert [task.job_id for task in claim(rig)] == [UUID(live["id"])]


@pytest.mark.parametrize("noticed_by", ["chore", "worker"])
def test_a_job_past_its_deadline_fails(rig, noticed_by):
    late, timely = rig.project.submit(deadline_seconds=1e-6), rig.project.submit(deadline_seconds=3600)
    if noticed_by == "chore":
        endings.enforce_deadlines(rig.runtime)
        assert rig.project.job(late)["status"] == "failed"
    rig.work()
    assert rig.project.job(late)["error"]["code"] == "deadline_exceeded"
    assert (rig.project.job(timely)["status"], entries(rig)) == ("done", 2)


def test_a_job_cancelled_while_it_runs_stays_cancelled_with_one_entry(rig):
    job = rig.project.submit()
    [task] = claim(rig)

    for _ in range(2):
        assert rig.project.ok("POST", f"/v1/jobs/{job['id']}/cancel")["status"] == "cancelled"
    outcomes.commit(rig.runtime, [(task, Done({}, {}))])

    assert rig.project.job(job).items() >= {"status": "cancelled", "result": None}.items()
    assert entries(rig) == 1
