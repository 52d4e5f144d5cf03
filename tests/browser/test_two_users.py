"""What one person erases or changes, as another meets it."""

import pytest
from playwright.sync_api import expect

from tests.browser.shop import SUITE, dataset
from tests.service.stack import BLOCKED, SOURCE


def test_erased_text_does_not_come_back_by_going_back_or_through_the_ledger(user, project):
    project.ok("PUT", "/v1/sources/a%252Fb", {"text": SOURCE})
    job = project.finished(project.submit({"answer": BLOCKED["answer"], "source_ids": ["a%2Fb"]}))
    user.expects_error("404")
    page = user.open(f"/jobs/{job['id']}")
    user.follow("Pinned to version 1")
    expect(user.card("Version 1")).to_contain_text(SOURCE)

    project.ok("DELETE", "/v1/sources/a%252Fb", erase=True)
    user.returns_to_the_tab()
    user.sees("It was erased")
    expect(page.get_by_text(SOURCE)).to_have_count(0)
    page.go_back()
    user.sees("This source has been erased.")

    user.follow("Ledger")
    project.ok("DELETE", f"/v1/jobs/{job['id']}")
    for arrive in (lambda: user.follow(job["id"][:8]), page.reload):
        arrive()
        user.sees("was erased")
        expect(user.card("Ledger entry")).to_be_visible()
        assert "working days" not in page.content()


def test_back_shows_no_row_of_a_list_before_it_is_read_again_and_returns_to_its_place(user, project):
    cases = [{"answer": f"Hello {n}!", "sources": [SOURCE]} for n in range(30)]
    oldest, *_ = project.ok("POST", "/v1/verifications/batch", {"cases": cases})["jobs"]
    page = user.open("/jobs")
    user.click(page.get_by_role("link", name="Hello 3!"))
    expect(user.card("Details")).to_be_visible()
    project.ok("DELETE", f"/v1/jobs/{oldest['id']}")

    with user.late_reply("/v1/jobs") as arrived:
        page.go_back()
        arrived()
        assert "Hello 0!" not in page.content()

    expect(page.get_by_role("link", name="Hello 3!")).to_be_in_viewport()
    expect(page.get_by_role("link", name="Hello")).to_have_count(29)


def test_an_upload_is_refused_until_its_author_has_seen_what_it_would_replace(user, project):
    user.expects_error("412")
    page = user.open("/sources")
    user.press("Upload documents")
    user.field("Collection").fill("help")
    user.field("Files").set_input_files({"name": "hours.md", "mimeType": "text/plain", "buffer": b"We open at 8."})
    project.ok("PUT", "/v1/collections/help", {"documents": [{"name": "hours.md", "text": "We open at 9."}]})

    user.press("Upload")
    user.press("Load the latest")
    user.sees("This replaces 1 document of help")
    assert project.ok("GET", "/v1/sources/help:hours.md")["text"] == "We open at 9."

    user.press("Upload")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert project.ok("GET", "/v1/sources/help:hours.md")["text"] == "We open at 8."


def test_an_edit_in_the_playground_goes_with_its_erased_job(user, project):
    job = project.finished(project.submit())
    user.expects_error("404")
    page = user.open(f"/playground?job={job['id']}")
    page.get_by_role("textbox", name="Question").fill("How long?")
    project.ok("DELETE", f"/v1/jobs/{job['id']}")

    page.reload()

    user.sees("was erased")
    assert "working days" not in page.content() + page.evaluate("JSON.stringify([sessionStorage, localStorage])")


def test_saving_a_policy_keeps_a_colleagues_changes_and_the_fallbacks_lines(user, project):
    user.expects_error("412")
    page = user.open("/settings")
    user.field("Fallback").fill("Sorry.\nCall us.")
    project.ok("PUT", "/v1/policy", {"shadow": True})
    user.press("See what would change")
    expect(user.card("What will change").locator("td:first-child")).to_have_text(["Gate: fallback"])

    project.ok("PUT", "/v1/policy", {"shadow": True, "memory": True})
    user.press("Apply the policy")
    user.sees("was changed after you read it")
    user.press("Load the latest")
    expect(page.get_by_role("alert")).to_have_count(0)
    user.press("Apply the policy")

    expect(page.get_by_role("checkbox", name="Shadow")).to_be_checked()
    policy = project.ok("GET", "/v1/policy")["policy"]
    assert (policy["shadow"], policy["memory"], policy["gate"]["fallback"]) == (True, True, "Sorry.\nCall us.")


def test_an_edit_of_a_source_is_refused_until_its_author_has_seen_what_it_would_remove(user, project):
    user.expects_error("412")
    project.ok("PUT", "/v1/sources/hours", {"text": "We open at 9."})
    user.open("/sources/hours")
    user.press("Edit")
    user.field("Text").fill("We open at 8.")
    project.ok("PUT", "/v1/sources/hours", {"text": "We open at 9.\nWe close at 5."})
    user.returns_to_the_tab()

    user.press("Save as a new version")
    user.press("Load the latest")

    expect(user.card("Lines that will change")).to_contain_text("We close at 5.")
    expect(user.field("Text")).to_have_value("We open at 8.")
    assert project.ok("GET", "/v1/sources/hours")["version"] == 2


def test_a_test_is_read_and_edited_and_adding_one_revives_no_suite(user, project):
    user.expects_error("412")
    user.expects_error("404")
    project.ok("PUT", "/v1/suites/support", SUITE)
    page = user.open("/consistency/suites/support")
    user.press("Show")
    expect(page.get_by_role("dialog")).to_contain_text("6 to 8 working days")
    user.press("Close")
    user.press("Edit")
    user.field("Expected answer").fill("A week")
    expect(user.card("What will change").locator("td")).to_have_text(["Expected", "6 to 8 working days", "A week"])
    user.press("Save")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert project.ok("GET", "/v1/suites/support")["suite"]["tests"][0]["expected"] == "A week"

    user.press("Add a test")
    user.field("Name of the test").fill("hours")
    user.field("Prompt").fill("When do you open?")
    project.ok("DELETE", "/v1/suites/support")
    user.press("Save")
    user.sees("has been deleted")
    assert project.get("/v1/suites/support").status_code == 404


def test_pinning_says_which_baseline_it_replaces_and_no_gate_is_no_pass(user, project):
    body = {"cases": dataset()[2:3], "judge": "lexical"}
    first, second = (project.finished(project.ok("POST", "/v1/evaluations", body)) for _ in range(2))
    project.ok("PUT", f"/v1/evaluations/{first['id']}/baseline", {"max_regression": 0.1})
    page = user.open("/evaluations")
    expect(page.get_by_text("No gate")).to_have_count(2)

    user.open(f"/jobs/{second['id']}")
    user.press("Pin as the baseline")
    expect(page.get_by_role("dialog")).to_contain_text(first["id"][:8])
    user.press("Replace the baseline")

    user.sees("Pinned as the baseline")
    [baseline] = project.ok("GET", "/v1/evaluation-baselines")["items"]
    assert (baseline["job_id"], baseline["tolerance"]["max_regression"]) == (second["id"], 0.1)


@pytest.mark.parametrize("scope", ["read", "review"])
def test_a_colleague_signs_in_with_a_lesser_key_and_is_offered_only_what_it_may_do(stranger, project, scope):
    job = project.finished(project.submit())
    page = stranger.open(f"/jobs/{job['id']}")
    stranger.field("Key").fill(project.with_key(scope).key)
    stranger.press("Sign in")

    stranger.sees("Nothing has been sent to a webhook.")
    stranger.settle()
    expect(page.get_by_role("main").get_by_role("button")).to_have_text(["Right", "Wrong"] if scope == "review" else [])
    if scope == "review":
        stranger.press("Wrong")
        expect(page.get_by_role("button", name="Wrong", pressed=True)).to_be_visible()
