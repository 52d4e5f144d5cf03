import json

from playwright.sync_api import expect

from tests.browser.shop import MODELS, SUITE, dataset


def evaluate(user, content):
    user.open("/evaluations")
    user.press("Evaluate a dataset")
    user.field("File").set_input_files({"name": "cases.jsonl", "mimeType": "text/plain", "buffer": content.encode()})
    user.field("Judge").select_option("lexical")
    user.press("Evaluate")


def test_an_uploaded_dataset_is_scored_and_held_to_its_baseline(user):
    evaluate(user, "\n".join(map(json.dumps, dataset())))
    user.press("Pin as the baseline")
    user.press("Pin it")
    user.sees("Pinned as the baseline")
    user.page.reload()
    user.sees("Pinned as the baseline")
    assert len(json.loads(user.download("Report"))["cases"]) == len(dataset())

    evaluate(user, "\n".join(map(json.dumps, dataset(worse=True))))
    user.sees("It regressed")
    user.click(user.page.get_by_role("main").get_by_role("link", name="Compare"))
    expect(user.card("Newly failing cases")).to_contain_text("within 60 days")


def test_a_broken_dataset_is_refused_with_the_place(user):
    user.expects_error("422")
    evaluate(user, json.dumps(dataset()[0]) + "\n{oops")
    expect(user.page.get_by_role("alert")).to_contain_text("cases.jsonl:2")


def test_a_suite_runs_on_the_chosen_models_and_is_evaluated_again_without_calls(user, models):
    prompt = SUITE["tests"][1]["prompt"]

    def calls():
        return sum(seen.text == prompt for seen in models.requests)

    page = user.open("/consistency")
    user.press("Start a suite")
    user.field("Name of the suite").fill("colours")
    user.field("Name of the test").fill("best")
    user.field("Times to ask each model").fill("4")
    user.field("Prompt").fill(prompt)
    user.press("Save")
    user.sees("About 8 calls")
    user.field(MODELS[1]).check()
    user.sees("About 4 calls")
    user.press("Run")
    expect(user.card("Test best").get_by_role("heading", level=3)).to_have_text([MODELS[1]])

    before = calls()
    user.follow("colours")
    user.sees("About 8 calls")
    page.get_by_label("Only evaluate").check()
    user.press("Evaluate")
    expect(user.card("Test best")).to_contain_text("Green.")
    assert calls() == before > 0


def test_a_refused_form_names_its_field_as_the_form_does(user):
    user.expects_error("422")
    page = user.open("/consistency/questions")
    user.field("Question").fill("When do you open?")
    user.press("Ask")
    expect(page.get_by_role("alert")).to_have_text("Models: must not be empty")


def test_pasted_samples_are_clustered_by_meaning(user):
    user.open("/consistency/samples")
    user.field("Samples").fill("Paris.\nParis.\n\nParis.\nLyon.")
    user.press("Check")
    expect(user.card("Clusters of meaning")).to_contain_text("3 · 75%")
    expect(user.card("The samples").locator("td p")).to_have_text(["Paris.", "Paris.", "Paris.", "Lyon."])
