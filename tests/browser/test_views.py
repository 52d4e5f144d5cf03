"""Every view, by its own link, on a laptop in light and a phone in dark. SCREENSHOTS=FOLDER keeps a picture of each."""

import os
from pathlib import Path

import pytest

from tests.browser.visitor import LAPTOP, PHONE, Visitor

VIEWS = {
    "overview": ("/", "atlas-large"),
    "jobs": ("/jobs", "Gift cards cannot be refunded."),
    "blocked": ("/jobs/{blocked}", "Attempt 1"),
    "allowed": ("/jobs/{allowed}", "Remembered claims"),
    "failed-claims": ("/failed-claims", "What the sources contradict"),
    "playground": ("/playground", "Stored sources"),
    "compare-answers": ("/compare?a={blocked}&b={allowed}", "Verdict differs"),
    "compare-evaluations": ("/compare?a={baseline}&b={evaluation}", "within 60 days"),
    "evaluations": ("/evaluations", "Regressed"),
    "evaluation": ("/jobs/{evaluation}", "It regressed"),
    "suites": ("/consistency", "support"),
    "suite": ("/consistency/suites/support", "Drifted"),
    "run": ("/jobs/{run}", "Answers have drifted"),
    "report": ("/jobs/{run}?part=report", "Drift report"),
    "questions": ("/consistency/questions", "Which colour"),
    "question": ("/jobs/{question}", "Green."),
    "review": ("/review", "Is this verdict right?"),
    "reviews": ("/review/history", "Not faithful"),
    "calibration": ("/review/calibration", "Too few labels"),
    "sources": ("/sources", "workshop"),
    "source": ("/sources/workshop", "Our workshop services"),
    "memory": ("/memory", "Gift cards cannot be refunded."),
    "ledger": ("/ledger", "Blocked"),
    "policy": ("/settings", "Block at"),
    "retention": ("/settings/retention", "Jobs are kept"),
    "keys": ("/settings/keys", "UPHELD_API_KEY"),
    "webhooks": ("/settings/webhooks", "Delivered"),
}
GO_TO = "path => { history.pushState(null, '', path); dispatchEvent(new PopStateEvent('popstate')) }"


@pytest.fixture(scope="module", params=[LAPTOP, PHONE], ids=["laptop", "phone"])
def reader(request, browser, stack, shop):
    with Visitor(browser, stack.url, request.param) as visitor:
        yield visitor.sign_in(shop.api)


def test_a_read_key_reaches_every_view_without_a_refusal_and_back_returns_through_them(browser, stack, shop):
    views = [VIEWS[view] for view in VIEWS if view not in ("playground", "keys")]
    with Visitor(browser, stack.url) as colleague:
        page = colleague.sign_in(shop.api.with_key("read")).open("/")
        colleague.sees("Overview")
        for path, text in views:
            # As a link does it, so that Back stays within the page.
            page.evaluate(GO_TO, path.format(**shop.ids))
            colleague.sees(text)
            colleague.settle()
        for _, text in views[-2::-1]:
            page.go_back()
            colleague.sees(text)


@pytest.mark.parametrize("view", VIEWS)
def test_a_view_shows_its_data_fits_the_screen_and_bars_nobody(reader, shop, view):
    path, text = VIEWS[view]
    page = reader.open(path.format(**shop.ids))

    reader.sees(text)
    reader.settle()
    width = page.viewport_size["width"]
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"{view}-{width}.png", full_page=True)

    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert reader.barriers() == []
    assert reader.errors == []
