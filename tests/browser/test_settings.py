from playwright.sync_api import expect

from tests.browser.shop import MODELS
from tests.service.stack import Api, eventually


def test_a_policy_is_replayed_before_it_is_applied_and_keeps_what_was_not_edited(user, project):
    stored = {"gate": {"flag_at": 0.4, "fallback": "Sorry."}, "judge": {"connection": MODELS[1], "max_claims": 2}}
    project.finished(project.submit())
    before = project.ok("PUT", "/v1/policy", stored)["policy"]

    page = user.open("/settings")
    user.sees("In force")
    page.get_by_role("group", name="Block on").get_by_label("contradicted").uncheck()
    page.get_by_label("Shadow").check()
    user.press("See what would change")
    user.sees("1 from blocked to flagged")
    assert user.barriers() == []
    assert project.ok("GET", "/v1/policy")["policy"] == before

    user.press("Apply the policy")
    user.sees("Version 3")
    assert project.ok("GET", "/v1/policy")["policy"] == before | {
        "gate": before["gate"] | {"block_on": ["unsupported"]},
        "shadow": True,
    }


def test_a_key_is_shown_once_and_can_be_revoked(user, project):
    page = user.open("/settings/keys")
    user.press("Create a key")
    user.field("Name").fill("support bot")
    user.press("Create")
    expect(page.locator(".secret")).to_be_visible()
    bot = Api(project.http, page.locator(".secret").inner_text())
    page.keyboard.press("Escape")
    expect(page.get_by_text(bot.key)).to_have_count(0)
    assert bot.get("/v1/project").is_success

    user.click(page.get_by_role("row", name="support bot").get_by_role("button", name="Revoke"))
    user.press("Revoke it")
    user.sees("Revoked")
    assert bot.get("/v1/project").status_code == 401


def test_a_webhook_is_added_tested_and_its_delivery_sent_again(user, receiver):
    user.open("/settings/webhooks")
    user.press("Add a webhook")
    user.field("URL").fill(receiver.url)
    user.field("job.failed").check()
    user.press("Add")
    user.sees("whsec_")
    user.press("Close")

    user.press("Send a test")
    user.sees("Delivered")
    expect(user.card("Deliveries")).to_contain_text(receiver.url)
    user.press("Show")
    user.press("Send it again")
    eventually(lambda: len(receiver.received) == 2)
    assert [event["type"] for event in receiver.events()] == ["webhook.test"] * 2


def test_retention_is_set(user, project):
    user.open("/settings/retention")
    user.press("Change")
    user.field("Days").fill("30")
    user.press("Save")
    user.sees("erased 30 days after")
    assert project.ok("GET", "/v1/project")["retention_days"] == 30
