"""Uploading documents, and what answers get wrong about them."""

from pathlib import Path

from playwright.sync_api import expect

from tests.service.stack import BLOCKED, SOURCE, eventually

DOCS = Path(__file__).parents[2] / "examples" / "audit" / "docs"
WRONG = "You can return a bike within 60 days of delivery."


def test_a_folder_is_uploaded_and_a_group_of_failed_claims_leads_to_its_evidence(user, project):
    user.open("/sources")
    user.press("Upload documents")
    user.field("Collection").fill("shop")
    user.field("Or a folder").set_input_files(DOCS)
    user.press("Upload")
    user.click(user.card("Collections").get_by_role("link", name="shop"))
    user.sees("workshop.docx")
    assert user.barriers() == []

    for _ in range(2):
        project.submit({"answer": WRONG, "collection": "shop"})
    eventually(lambda: [group["answers"] for group in project.ok("GET", "/v1/failed-claims")["items"]] == [2])
    user.follow("Failed claims")
    user.sees("returns.pdf page 2")
    assert user.barriers() == []
    user.press("2 answers")
    user.follow(WRONG)
    user.sees("on page 2 of returns.pdf")
    expect(user.card("Sources").locator("mark").first).to_contain_text("within 30 days")


def test_a_pdf_is_read_into_a_source(user):
    user.open("/sources")
    user.press("Add a source")
    user.upload("Read a file", "returns.pdf", (DOCS / "returns.pdf").read_bytes())
    eventually(lambda: "Helmets cannot be returned." in user.field("Text").input_value())


def test_a_job_that_named_a_collection_is_edited_with_it(user, project):
    project.ok("PUT", "/v1/collections/help", {"documents": [{"name": "repairs.md", "text": SOURCE}]})
    job = project.finished(project.submit({"answer": BLOCKED["answer"], "collection": "help"}))
    page = user.open(f"/playground?job={job['id']}")
    expect(page.get_by_role("combobox", name="Collection")).to_have_value("help")

    page.get_by_role("textbox", name="Answer").fill(SOURCE)
    user.press("Verify")

    user.sees("1 claim: 1 supported.")


def test_the_playground_checks_against_a_chosen_collection_and_outlasts_a_reload(user, project):
    project.ok("PUT", "/v1/collections/help", {"documents": [{"name": "repairs.md", "text": SOURCE}]})
    page = user.open("/playground")
    user.field("Answer").fill(SOURCE)
    page.get_by_role("combobox", name="Collection").select_option("help")

    page.reload()
    user.press("Verify")

    user.sees("1 claim: 1 supported.")
    expect(user.card("Sources")).to_contain_text("repairs.md")
    user.open("/playground")
    expect(user.field("Answer")).to_be_empty()
