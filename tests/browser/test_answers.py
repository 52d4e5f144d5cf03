import json

from playwright.sync_api import expect

from tests.browser.shop import MODELS
from tests.service.stack import ALLOWED, BLOCKED, SOURCE

MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"


def test_a_claim_leads_to_its_evidence_in_the_version_that_its_job_pinned(user):
    filler = "\n\n".join(f"Shelf {n} holds spare inner tubes." for n in range(100, 160))
    page = user.open("/sources")
    user.press("Add a source")
    user.field("Id").fill("shop rules?")
    user.field("Text").fill(f"{SOURCE}\n\n{filler}\n\nHelmets cost $40.")
    user.press("Save")
    expect(user.card("Version 1")).to_be_visible()

    user.follow("Playground")
    user.field("Answer").fill(f"{BLOCKED['answer']} Helmets cost $40.")
    user.field("shop rules?").check()
    user.press("Verify")
    user.sees("Blocks the answer")
    user.follow("Open the job")
    expect(user.card("Ledger entry")).to_contain_text("Hash")
    job = page.url
    evidence = user.card("Sources").locator("mark").first
    expect(evidence).to_have_text(SOURCE)

    user.card("Answer").get_by_role("link", name="Helmets cost").press("Enter")
    evidence = user.card("Sources").locator("mark", has_text="Helmets cost $40.")
    expect(evidence).to_be_in_viewport()

    user.follow("Pinned to version 1")
    user.press("Edit")
    user.field("Text").fill("Helmets cost $55.")
    user.press("Save as a new version")
    expect(user.card("Version 2")).to_contain_text("$55")

    page.goto(f"{job}?claim=2")
    expect(evidence).to_be_in_viewport()
    user.follow("Pinned to version 1")
    user.sees("Version 2 is newer")


def test_markup_shows_as_text_and_highlights_are_exact_after_emoji(user, project):
    source = f"👨‍👩‍👧 Welcome to 𝓤𝓹 bikes 🚲🚲! {MARKUP}\n\n{SOURCE} 🎉"
    answer = f"Hello 👋🏽🚲! {MARKUP}\n\n{BLOCKED['answer']} 🎉"
    job = project.finished(
        project.submit({"answer": answer, "sources": [{"id": MARKUP, "text": source}]}, model=MARKUP)
    )
    claims = job["result"]["claims"]
    number, claim = next((n, claim) for n, claim in enumerate(claims, 1) if claim["label"] == "contradicted")

    page = user.open(f"/jobs/{job['id']}?claim={number}")
    shown = user.card("Answer").locator(".answer")
    expect(shown).to_be_visible()
    assert shown.text_content() == answer
    assert shown.get_by_role("link").all_text_contents() == [claim["text"] for claim in claims]
    faults = shown.locator("[aria-current=true] mark").all_text_contents()
    assert faults == [answer[fault["start"] : fault["end"]] for fault in claim["faults"]] != []
    passages = user.card("Sources").locator("mark").all_text_contents()
    assert sorted(passages) == sorted(source[passage["start"] : passage["end"]] for passage in claim["evidence"]) != []

    for path in (page.url, "/jobs", "/", "/review"):
        user.open(path)
        user.sees(MARKUP)
        expect(page.locator("main img, main b")).to_have_count(0)


def test_a_claims_icon_never_wraps_away_from_it_to_stand_before_the_next(user, project):
    job = project.finished(project.submit(answer=f"{BLOCKED['answer']} {SOURCE}"))
    user.open(f"/jobs/{job['id']}")
    answer = user.card("Answer").locator(".answer")
    widths_with_a_lone_icon = """answer => Array.from({length: 300}, (_, n) => 200 + n).filter(width => {
        answer.style.width = `${width}px`;
        return [...answer.querySelector(".claim").getClientRects()].at(-1).width < 30;
    })"""

    assert answer.evaluate(widths_with_a_lone_icon) == []


def test_the_playground_reads_files_and_refuses_one_that_is_not_utf_8(user):
    user.open("/playground")
    user.upload("Read files", "old.txt", "Réparations".encode("cp1252"))
    user.sees("old.txt is not UTF-8 text")
    user.press("Close")

    user.upload("Read files", "rules.txt", SOURCE.encode("utf-8-sig"))
    expect(user.field("rules.txt")).to_have_value(SOURCE)
    user.field("Answer").fill(SOURCE)
    user.press("Verify")
    user.sees("1 claim: 1 supported.")


def test_the_list_of_jobs_is_live_filtered_and_leads_to_a_comparison(user, project):
    page = user.open("/jobs")
    user.sees("No jobs yet")
    for case in (BLOCKED, ALLOWED):
        project.finished(project.submit(case))
    ticks = page.get_by_role("checkbox")
    expect(ticks).to_have_count(2)

    user.field("Decision").select_option("blocked")
    expect(ticks).to_have_count(1)
    user.field("Search questions, answers, ids and metadata").fill("unicycles")
    user.sees("No job matches")
    expect(page).to_have_url("/jobs?decision=blocked&search=unicycles")
    user.follow("Clear the filters")
    expect(ticks).to_have_count(2)

    for tick in ticks.all():
        tick.check()
    user.press("Compare these two")
    user.sees("Verdict differs")


def test_a_job_shows_what_its_judge_said(user, project):
    project.ok("PUT", "/v1/policy", {"judge": {"connection": MODELS[0], "gap": 1}})
    job = project.finished(project.submit(answer="A repair usually needs about a week."))

    user.open(f"/jobs/{job['id']}")
    user.sees(f"No ruling from {MODELS[0]}")


def test_an_erased_job_is_gone_and_the_ledger_still_holds(user, project):
    job = project.finished(project.submit())
    page = user.open(f"/jobs/{job['id']}")
    user.expects_error("404")
    user.press("Erase")
    user.press("Erase for good")
    user.sees("No jobs yet")

    user.follow("Ledger")
    user.press("Verify the chain")
    user.sees("The chain is whole")
    assert job["id"] in user.download("Export")
    page.goto(f"/jobs/{job['id']}")
    user.sees("was erased")


def test_one_key_reviews_a_claim_and_mistakes_are_exported(user, project):
    blocked, allowed = (project.finished(project.submit(case)) for case in (BLOCKED, ALLOWED))
    page = user.open("/review")
    asked = user.card("Is this verdict right?").locator(".answer")

    for case, key in [(BLOCKED, "r"), (ALLOWED, "b"), (BLOCKED, "w"), (ALLOWED, "r")]:
        expect(asked).to_have_text(case["answer"])
        page.keyboard.press(key)
    user.sees("Nothing more waits for review")

    reviews = [(review["job_id"], review["right"]) for review in project.ok("GET", "/v1/reviews")["items"]]
    assert reviews == [(allowed["id"], True), (blocked["id"], False), (blocked["id"], True)]
    assert json.loads(user.download("Export the mistakes"))["answer"] == BLOCKED["answer"]


def test_a_verdict_is_marked_from_its_job_without_entering_the_sample(user, project):
    page = user.open(f"/jobs/{project.finished(project.submit())['id']}")
    user.press("Wrong")

    expect(page.get_by_role("button", name="Wrong", pressed=True)).to_be_visible()
    [review] = project.ok("GET", "/v1/reviews")["items"]
    assert (review["right"], review["from_queue"]) == (False, False)


def test_a_fitted_threshold_is_replayed_and_applied(user, project):
    for case in (BLOCKED, *[ALLOWED] * 5):
        job = project.finished(project.submit(case))
        project.ok("POST", f"/v1/jobs/{job['id']}/reviews", {"claim": 0, "right": True, "from_queue": True})
    user.open("/review/calibration")
    user.sees("Too few labels")

    user.field("Block at most (%)").fill("60")
    user.field("Confidence (%)").fill("80")
    user.press("Fit the thresholds")
    user.press("See what would change")
    user.sees("Of 6 answers")
    user.press("Apply the policy")

    user.sees("Version 2")
    fitted = project.ok("GET", "/v1/reviews/fit", false_blocks=0.6, confidence=0.8)["gate"]
    assert project.ok("GET", "/v1/policy")["policy"]["gate"] == fitted


def test_a_remembered_claim_goes_stale_and_can_be_forgotten(user, project):
    project.ok("PUT", "/v1/policy", {"memory": True})
    project.ok("PUT", "/v1/sources/repairs", {"text": SOURCE})
    project.finished(project.submit({"answer": SOURCE, "source_ids": ["repairs"]}))
    project.ok("PUT", "/v1/sources/repairs", {"text": "Repairs take a month."})

    user.open("/memory")
    user.sees("No remembered claims here")
    user.press("Stale")
    user.sees("its source has changed")
    user.press("Forget")
    user.press("Forget it")
    user.sees("No remembered claims here")
