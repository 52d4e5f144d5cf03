"""Leases, the fair order and outcomes, driven by hand."""

import threading
from dataclasses import replace
from unittest.mock import Mock
from uuid import UUID

import pytest

from tests.service.stack import ALLOWED, BLOCKED
from upheld.errors import InputError
from upheld.inference.pairs import Pair
from upheld.interruptions import checkpoint
from upheld.queue import endings, leases, outcomes, tasks
from upheld.queue.batches import Equipment
from upheld.queue.pools import Pool, Priority
from upheld.queue.runner import Runner
from upheld.queue.steps import Done, Failed, FanOut, Next, Part, Step
from upheld.service.jobs import service as intake
from upheld.service.jobs.views import JobOptions
from upheld.service.keys import service as keys

LIVE = Equipment(priority=Priority.LIVE)


def submit(rig, steps, count=1, **options):
    kind = rig.wire(*steps)
    caller = keys.authenticate(rig.runtime, rig.project.key)
    bodies = [JobOptions(metadata={"n": n}, **options) for n in range(count)]
    with rig.runtime.transaction() as db:
        jobs, _ = intake.submit(rig.runtime, db, caller, kind, bodies, lambda body: body.metadata, bulk=False)
    return [{"id": str(job.id)} for job in jobs]


def steps_of(run, *later, pool=Pool.PROVIDERS, **options):
    return [Step("test", pool, run, **options), *later]


def claim(rig, priority=Priority.LIVE, *, batch=8):
    """What a worker does just before it dies."""
    return [task for task, _ in leases.take(rig.runtime, Pool.INFERENCE, priority, batch=batch)]


def entries(rig):
    audit = rig.project.ok("GET", "/v1/ledger/verify")
    assert audit["ok"]
    return audit["entries"]


def test_a_job_fans_out_moves_between_pools_and_joins_in_order(rig):
    total = Step("total", Pool.INFERENCE, lambda batch: [Done({"parts": list(batch[0].parts())}, {"parts": 3})])
    square = Step("square", Pool.INFERENCE, lambda batch: [Part({"n": batch[0].task.input["n"] ** 2})])
    fetch = Step("fetch", Pool.PROVIDERS, lambda batch: [Next(square, batch[0].task.input)])
    [job] = submit(
        rig, steps_of(lambda batch: [FanOut(fetch, [{"n": 1}, {"n": 2}, {"n": 3}], then=total)], fetch, square, total)
    )

    while rig.run_batch(Pool.PROVIDERS):
        pass
    assert len(claim(rig, Priority.LONG)) == 1
    rig.work()

    assert rig.project.job(job).items() >= {"status": "running", "progress": {"done": 2, "total": 3}}.items()
    rig.skip_ahead()
    rig.work()
    assert rig.project.job(job)["result"] == {"parts": [{"n": 1}, {"n": 4}, {"n": 9}]}
    assert entries(rig) == 1
    assert rig.sql("SELECT (SELECT count(*) FROM tasks) + (SELECT count(*) FROM part_outputs)") == [(0,)]


def test_a_fan_out_of_nothing_goes_straight_on(rig):
    last = Step("last", Pool.PROVIDERS, lambda batch: [Done({"parts": list(batch[0].parts())}, {})])
    [job] = submit(rig, steps_of(lambda batch: [FanOut(last, [], then=last)], last))
    rig.work()
    assert rig.project.job(job)["result"] == {"parts": []}


def test_a_delayed_step_waits_without_failing(rig):
    last = Step("last", Pool.PROVIDERS, lambda batch: [Done({"failures": batch[0].task.failures}, {})])
    [job] = submit(rig, steps_of(lambda batch: [Next(last, delay=3600)], last))
    rig.work()
    assert rig.project.job(job)["status"] == "running"
    rig.skip_ahead()
    rig.work()
    assert rig.project.job(job)["result"] == {"failures": 0}


def test_a_task_without_a_job_can_wait_and_go_on(rig):
    ran = []
    last = Step("last", Pool.PROVIDERS, lambda batch: ran.append(batch[0].task.input) or [Part()])
    first = Step("first", Pool.PROVIDERS, lambda batch: [Next(last, {"n": 1}, delay=3600)])
    rig.wire(first, last)
    with rig.runtime.transaction() as db:
        tasks.add(rig.runtime, db, first, [tasks.NewTask(job_id=None)], UUID(rig.project.id))
    rig.work()
    assert ran == []
    rig.skip_ahead()
    rig.work()
    assert (ran, rig.sql("SELECT step FROM tasks")) == ([{"n": 1}], [])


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
    leases.renew(rig.runtime, held)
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
        other = threading.Thread(target=lambda: beside.append(runner.run_next(LIVE)))
        other.start()
        other.join()
        return [Done({}, {})]

    submit(rig, steps_of(run), 2)
    rig.sql("UPDATE tasks SET failures = 2")
    assert runner.run_next(LIVE)
    assert beside == [set()]


def test_a_step_that_raises_fails_only_its_own_job_and_quotes_nothing(rig):
    def run(batch):
        numbers = [work.job.request["n"] for work in batch]
        if 0 in numbers:
            raise RuntimeError("Zebulon")
        if 1 in numbers:
            raise InputError("This cannot work.")
        return [Done({}, {}) for _ in batch]

    jobs = submit(rig, steps_of(run, batched=True), 3)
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
        return [Done({}, {"score": 0.5 if work.job.request["n"] else float("nan")}) for work in batch]

    unstorable, neighbour = submit(rig, steps_of(run, batched=True), 2)
    rig.run_batch(Pool.PROVIDERS)
    assert rig.project.job(neighbour)["status"] == "done"

    for _ in range(2):
        rig.skip_ahead()
        rig.work()
    assert (rig.project.job(unstorable)["error"]["code"], entries(rig)) == ("internal_error", 2)


def test_a_step_past_its_timeout_is_reported_as_stuck(rig):
    runner = Runner(rig.runtime, Pool.PROVIDERS, batch=1)
    [job] = submit(rig, steps_of(lambda batch: [Done({"stuck": len(runner.stuck())}, {})], timeout=0))
    runner.run_next(LIVE)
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
    claim(rig, Priority.BULK)
    other.ok("POST", "/v1/verifications/batch", {"cases": [ALLOWED] * 50})

    projects = [str(task.project_id) for task in claim(rig, Priority.BULK, batch=21)]

    assert sorted(map(projects.count, (rig.project.id, other.id))) == [10, 11]


def test_a_long_answer_runs_alone_so_that_short_ones_do_not_wait_in_its_batch(rig):
    short = [rig.project.submit()]
    long = rig.project.submit(answer="Repairs take a week. " * 200)
    short.append(rig.project.submit())

    assert [str(task.job_id) for task in claim(rig)] == [job["id"] for job in short]
    rig.project.submit()
    assert [str(task.job_id) for task in claim(rig, Priority.LONG)] == [long["id"]]


def test_a_long_answer_or_a_large_stored_source_has_a_queue_of_its_own(rig, messages):
    rig.project.ok("PUT", "/v1/sources/manual", {"text": "Repairs take a week. " * 10_000})
    rig.project.submit(answer="Repairs take a week. " * 200)
    rig.project.submit(source_ids=["manual"])
    assert leases.overdue(rig.runtime, Pool.INFERENCE, 0) == {Priority.LONG}
    short = rig.project.submit()

    runner = Runner(rig.runtime, Pool.INFERENCE, batch=8)
    assert [bool(runner.run_next(replace(LIVE, model=rig.scorer))) for _ in range(2)] == [True, False]
    assert rig.project.job(short)["status"] == "done"
    assert [message.queue for message in messages] == ["cpu.long", "cpu.long", "cpu.live"]


def test_every_job_is_a_named_task_with_its_own_id_however_long_the_line(rig, messages):
    jobs = rig.project.ok("POST", "/v1/verifications/batch", {"cases": [ALLOWED] * 40})["jobs"]
    sent = [(str(message.task_id), message.name, message.queue) for message in messages]
    assert sent == [(job["id"], "upheld.verify", "cpu.bulk") for job in jobs]


def test_the_wiring_refuses_two_steps_of_one_name_and_a_step_that_it_lacks(rig):
    with pytest.raises(ValueError, match=r"more than one upheld\.judge"):
        rig.wire(Step("judge", Pool.PROVIDERS, lambda batch: []))

    unlisted = Step("unlisted", Pool.PROVIDERS, lambda batch: [])
    [job] = submit(rig, steps_of(lambda batch: [Next(unlisted)]))
    for _ in range(3):
        rig.skip_ahead()
        rig.work()
    assert rig.project.job(job)["error"]["code"] == "internal_error"


@pytest.mark.parametrize("answer", ["Ok 1\n" * 160, "Ok 1. " * 130])
def test_a_short_answer_of_many_claims_is_long_work(rig, messages, answer):
    rig.project.submit(answer=answer)
    assert [message.queue for message in messages] == ["cpu.long"]


def test_a_short_task_that_turns_out_to_have_many_pairs_moves_aside_before_it_scores_any(rig, messages):
    rig.scorer = Mock(fingerprint="counting", score=Mock(side_effect=lambda pairs: [None] * len(pairs)))

    def run(batch):
        pairs = [Pair("a", f"{work.job.id} {n}") for work in batch for n in range(1 + 500 * work.job.request["n"])]
        batch[0].scorer.score(pairs)
        return [Done({"failures": work.task.failures}, {}) for work in batch]

    short, long = submit(rig, steps_of(run, pool=Pool.INFERENCE, batched=True), 2)
    rig.run_batch()

    assert [len(call.args[0]) for call in rig.scorer.score.call_args_list] == [1]
    assert (rig.project.job(short)["status"], messages[-1].queue) == ("done", "cpu.long")
    rig.work()
    assert rig.project.job(long)["result"] == {"failures": 0}


@pytest.mark.parametrize("cause", ["cancel", "erasure", "deadline"])
def test_work_in_hand_stops_at_its_next_checkpoint_once_nobody_waits_for_it(rig, cause):
    runner, passed = Runner(rig.runtime, Pool.PROVIDERS, batch=1), []

    def run(batch):
        checkpoint()
        passed.append("before")
        if cause == "deadline":
            batch[0].job.deadline = batch[0].job.created_at
            rig.sql("UPDATE jobs SET deadline = created_at")
        elif cause == "cancel":
            rig.project.ok("POST", f"/v1/jobs/{job['id']}/cancel")
        else:
            rig.project.ok("DELETE", f"/v1/jobs/{job['id']}")
        runner.renew_leases()
        checkpoint()
        passed.append("after")

    [job] = submit(rig, steps_of(run))
    runner.run_next(LIVE)

    assert (passed, entries(rig), rig.sql("SELECT step FROM tasks")) == (["before"], 1, [])


def test_a_call_is_given_less_time_than_its_step_and_its_job_have(rig):
    steps = steps_of(lambda batch: [Done({"seconds": batch[0].seconds_left}, {})], timeout=5000)
    jobs = submit(rig, steps) + submit(rig, steps, deadline_seconds=3000)
    rig.work()
    unhurried, hurried = (rig.project.job(job)["result"]["seconds"] for job in jobs)
    assert 0 < hurried < 3000 < unhurried < 5000


def test_live_work_has_a_queue_that_bulk_work_cannot_enter(rig):
    rig.project.ok("POST", "/v1/verifications/batch", {"cases": [ALLOWED] * 5})
    live = rig.project.submit(BLOCKED)
    assert [task.job_id for task in claim(rig)] == [UUID(live["id"])]


@pytest.mark.parametrize("noticed_by", ["timer", "worker"])
def test_a_job_past_its_deadline_fails(rig, noticed_by):
    late, timely = rig.project.submit(deadline_seconds=1e-6), rig.project.submit(deadline_seconds=3600)
    if noticed_by == "timer":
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
