"""Each job is a task in Flower, with the job's id, the name of its work and its true state."""

import httpx2
import pytest

from tests.service.stack import ALLOWED, BLOCKED, PATIENCE, eventually

STATES = {"done": "SUCCESS", "failed": "FAILURE", "cancelled": "REVOKED"}


@pytest.fixture
def flower(stack, project):
    def hears_of_a_job():
        job = project.finished(project.submit())
        return client.get(f"/api/task/info/{job['id']}").is_success

    login = ("upheld", stack.state.flower_password)
    with httpx2.Client(base_url=stack.state.flower_url, trust_env=False, timeout=PATIENCE, auth=login) as client:
        # An earlier test may have restarted Redis, and Flower hears only what is said after it has subscribed again.
        eventually(hears_of_a_job)
        yield client


def ended(flower, task_id):
    def look():
        reply = flower.get(f"/api/task/info/{task_id}")
        return reply.is_success and reply.json()["state"] in STATES.values() and reply.json()

    return eventually(look)


def test_every_job_shows_its_true_state_whether_it_ran_alone_in_a_batch_or_not_at_all(flower, project):
    cases = [{**BLOCKED, "answer": f"Repairs take {days} days."} for days in range(60)]
    jobs = project.ok("POST", "/v1/verifications/batch", {"cases": cases})["jobs"]
    project.post(f"/v1/jobs/{jobs[-1]['id']}/cancel")
    jobs += [project.submit(), project.submit(deadline_seconds=1e-6)]

    expected = [("upheld.verify", STATES[project.finished(job)["status"]]) for job in jobs]
    tasks = [ended(flower, job["id"]) for job in jobs]

    assert [(task["name"], task["state"]) for task in tasks] == expected
    assert tasks[-1]["exception"] == "deadline_exceeded"


def test_the_later_steps_of_a_job_are_its_children(flower, project):
    job = project.ok("POST", "/v1/evaluations", {"cases": [ALLOWED], "judge": "lexical"})
    assert ended(flower, job["id"]).items() >= {"name": "upheld.plan_evaluation", "state": "SUCCESS"}.items()

    tasks = flower.get("/api/tasks").json().values()

    children = {
        (task["name"], ended(flower, task["uuid"])["state"]) for task in tasks if task["parent_id"] == job["id"]
    }
    assert children == {("upheld.score_cases", "SUCCESS"), ("upheld.report_evaluation", "SUCCESS")}


def test_flower_lists_every_queue_and_asks_for_a_password_and_shows_no_text(flower, project):
    job = project.finished(project.submit())
    ended(flower, job["id"])

    queues = {queue["name"] for queue in flower.get("/api/queues/length").json()["active_queues"]}
    assert queues >= {"cpu.live", "cpu.long", "cpu.bulk", "providers.live", "providers.bulk", "delivery.live"}
    assert "Repairs" not in flower.get(f"/task/{job['id']}").raise_for_status().text
    assert flower.get(f"/task/{job['id']}", auth=None).status_code == 401


def test_celery_runs_the_periodic_work(stack, project):
    project.finished(project.submit())
    with stack.second_worker("worker-delivery"):
        eventually(lambda: stack.sql("SELECT entries FROM ledger_checkpoints WHERE project_id = %s", project.id))
