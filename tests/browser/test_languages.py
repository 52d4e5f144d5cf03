"""Text in other scripts keeps its direction, its marks and its place on the page."""

import re

from playwright.sync_api import expect

from tests.browser.test_conversations import called
from upheld import Case, Result
from upheld.rendering.page import render_html

ARABIC = {
    "question": "كم يستغرق الإصلاح؟",
    "answer": "ORD-7 مرحبا 🚲! يستغرق الإصلاح 3 أيام عمل. سنرسل لك رسالة SMS عندما تكون دراجتك جاهزة.",
    "sources": [
        {
            "id": "workshop",
            "text": "🚲 ورشتنا\n\nيستغرق الإصلاح 8 أيام عمل. سنرسل لك رسالة SMS عندما تكون دراجتك جاهزة.",
        }
    ],
}
FREE_DELIVERY = "订单满五十元即可免费配送到𠮷野家附近的任何地址并且自行车送达时已经完全组装好了。"
REPAIRS = "维修需要8个工作日。"
CHINESE = {"sources": [FREE_DELIVERY + REPAIRS], "answer": FREE_DELIVERY + REPAIRS}

IS_IN_RIGHT_HALF = """(element, start) => {
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    while (!walker.nextNode().data.includes(start));
    const range = new Range(), node = walker.currentNode, index = node.data.indexOf(start);
    range.setStart(node, index), range.setEnd(node, index + start.length);
    const own = element.getBoundingClientRect(), word = range.getBoundingClientRect();
    return word.left + word.width / 2 > own.left + own.width / 2;
}"""


def starts_on_the_right(element, first_word):
    expect(element).to_contain_text(first_word)
    return element.evaluate(IS_IN_RIGHT_HALF, first_word)


def test_arabic_runs_from_the_right_with_its_marks_in_place_and_is_found(user, project):
    job = project.finished(project.submit(ARABIC))
    [number] = [n for n, claim in enumerate(job["result"]["claims"], 1) if "3" in claim["text"]]
    claim, source = job["result"]["claims"][number - 1], ARABIC["sources"][0]["text"]

    page = user.open("/jobs")
    user.field("Search questions, answers, ids and metadata").fill("إصلاح")
    expect(page).to_have_url(re.compile("search="))
    assert starts_on_the_right(page.locator("td.main a"), "ORD")
    assert starts_on_the_right(page.locator("td.main small"), "كم")

    user.open(f"/jobs/{job['id']}?claim={number}")
    answer, evidence = user.card("Answer").locator(".answer"), user.card("Sources").locator("p")
    assert starts_on_the_right(answer, "ORD")
    assert starts_on_the_right(evidence, "ورشتنا")
    assert starts_on_the_right(user.card("Claims").locator("[aria-current=true]"), "يستغرق")
    assert answer.text_content() == ARABIC["answer"]
    passages = [source[passage["start"] : passage["end"]] for passage in claim["evidence"]]
    assert sorted(evidence.locator("mark").all_text_contents()) == sorted(passages) != []

    user.follow("Edit in the playground")
    expect(page.get_by_role("textbox", name="Question")).to_have_css("direction", "rtl")

    page.goto("about:blank")
    page.set_content(render_html(Case.parse(ARABIC), Result.from_dict(job["result"])))
    assert starts_on_the_right(page.locator(".answer"), "ORD")
    # Though it begins with the name of its source.
    expect(page.locator("blockquote").first).to_have_css("direction", "rtl")


def test_json_shows_letters_in_place_of_their_escapes(user, project):
    asked = {"role": "user", "content": "我订了什么？"}
    reply = {"role": "assistant", "content": "您订的是𠮷野家头盔。"}
    case = {"messages": [asked, *called("find_order", {"city": "北京"}, {"item": "𠮷野家头盔"}), reply]}
    job = project.finished(project.submit(case))

    user.open(f"/jobs/{job['id']}")

    expect(user.card("Conversation")).to_contain_text('{"city": "北京"}')
    expect(user.card("Conversation")).to_contain_text('"item": "𠮷野家头盔"')
    assert "\\u" not in render_html(Case.parse(case), Result.from_dict(job["result"]))


def test_chinese_wraps_on_a_phone_and_its_claims_are_paired_in_any_order(user, project):
    reworded = "自行车维修需要3个工作日。" + FREE_DELIVERY
    a, b = (project.finished(project.submit(case))["id"] for case in (CHINESE, CHINESE | {"answer": reworded}))
    user.page.set_viewport_size({"width": 390, "height": 844})

    page = user.open(f"/compare?a={a}&b={b}")

    pairs = user.card("Claim by claim").get_by_role("listitem")
    expect(pairs).to_have_text([re.compile("𠮷野家.*𠮷野家"), re.compile("8个工作日.*3个工作日")])
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
