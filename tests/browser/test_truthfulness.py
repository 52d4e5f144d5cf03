"""A view says what is so, and finds what is there."""

import re

from playwright.sync_api import expect

from tests.browser.shop import MODELS, dataset
from tests.service.stack import ALLOWED, BLOCKED, SOURCE


def slow_double_click(user, name):
    """The second click comes once the first has had its effect, as it does on a quick server."""
    button = user.page.get_by_role("button", name=name)
    user.settle()
    button.scroll_into_view_if_needed()
    with user.page.expect_response(lambda response: response.request.method == "POST"):
        button.click()
    expect(button).to_be_enabled()
    user.settle()
    button.dispatch_event("click", {"detail": 2})


def test_claims_are_paired_by_meaning_in_any_order_given_short_ids(user, project):
    sources = ["The plan costs $49 per month. Refunds reach your card in 5 working days."]
    answers = [
        "The plan costs $49 per month. Refunds reach your card in 5 working days.",
        "Sure, happy to help! Refunds reach your card in 5 working days. The monthly cost is $59.",
    ]
    a, b = (project.finished(project.submit({"sources": sources, "answer": answer}))["id"][:8] for answer in answers)

    user.open(f"/compare?a={a}&b={b}")

    expect(user.card("Claim by claim").get_by_role("listitem")).to_have_text(
        [
            re.compile(r"\$49 per month.*\$59"),
            re.compile("Refunds.*Refunds"),
            re.compile("No such claim.*happy to help"),
        ]
    )


def test_a_case_that_failed_before_is_not_newly_failing(user, project):
    before, after = dataset()[:3], dataset(worse=True)[:3]
    before[2]["answer"] += " Gift cards cannot be refunded."
    a, b = (
        project.finished(project.ok("POST", "/v1/evaluations", {"cases": cases, "judge": "lexical"}))["id"]
        for cases in (before, after)
    )

    user.open(f"/compare?a={a}&b={b}")

    expect(user.card("Newly failing cases").get_by_role("listitem")).to_have_text([re.compile("within 60 days")])
    expect(user.card("Other cases that got worse")).to_contain_text("15 working days")


def test_a_first_run_says_that_it_was_not_compared_and_a_wrong_answer_is_not_called_drift(user, project):
    test = {"name": "hours", "prompt": "When do you open?", "criterion": "noon", "repeats": 2}
    project.ok("PUT", "/v1/suites/hours", {"tests": [test]})
    run = project.finished(project.ok("POST", "/v1/consistency-checks", {"suite": "hours", "connections": MODELS[:1]}))

    user.open(f"/jobs/{run['id']}")
    user.sees("was not compared with a baseline")
    expect(user.card("Test hours").locator(".badge")).to_have_text(["Wrong"])
    user.press("Written report")
    user.sees("1 WRONG")
    assert "DRIFT" not in user.page.get_by_role("main").inner_text()
    user.follow("hours")
    user.sees("No baseline is chosen")


def test_the_playground_withdraws_its_verdict_on_an_edit_and_keeps_its_text(user, project):
    page = user.open("/playground")
    user.field("Answer").fill(SOURCE)
    user.field("Source 1").fill(SOURCE)
    slow_double_click(user, "Verify")
    user.sees("1 claim: 1 supported.")

    answer = page.get_by_role("textbox", name="Answer")
    answer.fill(BLOCKED["answer"])
    user.sees("This text has not been checked")
    expect(page.get_by_text("Allowed")).to_have_count(0)
    user.follow("Open the job")
    user.sees("Edit in the playground")
    page.go_back()
    expect(answer).to_have_value(BLOCKED["answer"])
    page.reload()
    expect(answer).to_have_value(BLOCKED["answer"])
    user.sees("This text has not been checked")
    assert project.ok("GET", "/v1/jobs/count")["count"] == 1


def test_a_figure_of_the_overview_opens_the_jobs_that_it_counted(user, project, stack):
    label = "accounts/fireworks/models/llama-v3p1-405b-instruct-long"
    old = project.finished(project.submit(question="When is it ready?", model=label, prompt=label))
    stack.sql("UPDATE jobs SET finished_at = now() - interval '2 days' WHERE id = %s RETURNING id", old["id"])
    stack.sql("DELETE FROM traffic WHERE project_id = %s RETURNING kind", project.id)
    project.finished(project.submit(question="How long is a repair?", model=label, prompt=label))
    # Both were accepted before the period, and one ended within it.
    stack.sql("UPDATE jobs SET created_at = now() - interval '3 days' WHERE project_id = %s RETURNING id", project.id)
    user.page.set_viewport_size({"width": 1280, "height": 800})
    page = user.open("/")

    user.click(page.locator(".stat", has_text="Blocked").get_by_role("link", name="1"))

    expect(page.get_by_role("search").get_by_role("status")).to_have_text("1 job")
    text = page.locator("td.main")
    expect(text).to_have_text([f"How long is a repair?{BLOCKED['answer']}"])
    assert text.bounding_box()["width"] > 300
    expect(page.locator("datalist option")).to_have_text([label, label])
    user.field("Ended since").fill("")
    user.sees("2 jobs")


def test_a_double_click_marks_one_claim_and_a_skipped_one_still_waits(user, project):
    for case in (BLOCKED, ALLOWED):
        project.finished(project.submit(case))
    user.open("/review")
    asked = user.card("Is this verdict right?").locator(".answer")
    expect(asked).to_have_text(BLOCKED["answer"])

    slow_double_click(user, "Right")
    expect(asked).to_have_text(ALLOWED["answer"])
    user.press("Skip S")
    user.sees("You skipped 1 claim")
    user.press("Review what still waits")

    expect(asked).to_have_text(ALLOWED["answer"])
    assert len(project.ok("GET", "/v1/reviews")["items"]) == 1


def test_back_shows_the_budget_that_was_fitted(user):
    page = user.open("/review/calibration")
    user.field("Block at most (%)").fill("60")
    with page.expect_response(re.compile("false_blocks=0.6")):
        user.press("Fit the thresholds")

    page.go_back()

    expect(user.field("Block at most (%)")).to_have_value("1")
