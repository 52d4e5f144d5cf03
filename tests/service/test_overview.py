"""Signing in, the overview and search."""

import random
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.service.stack import ALLOWED, BLOCKED, Api, eventually
from upheld.service.jobs import search
from upheld.service.overview import traffic


def link_token(api):
    return api.ok("POST", "/v1/sign-in-links")["path"].removeprefix("/#token=")


def sign_in(http, token):
    return Api(http, token).post("/session")


def test_up_prints_a_link_that_signs_in_once_and_holds_no_key(stack):
    [token] = re.findall(rf"{stack.url}/#token=(\w+)", (stack.folder / "up.log").read_text())
    assert token != stack.state.api_key
    assert Api(stack.http, token).get("/v1/project").status_code == 401

    with ThreadPoolExecutor(4) as pool:
        replies = sorted(pool.map(sign_in, [stack.http] * 4, [token] * 4), key=lambda reply: reply.status_code)

    assert [reply.status_code for reply in replies] == [201, 401, 401, 401]
    overview = Api(stack.http, replies[0].json()["token"]).ok("GET", "/v1/overview")
    assert overview["flower_url"] == stack.state.flower_url
    eventually(lambda: Api(stack.http, stack.state.api_key).ok("GET", "/v1/overview")["workers"]["cpu"] == 1)


@pytest.mark.parametrize("ending", ["signed out", "expired", "revoked"])
def test_a_session_ends(rig, ending):
    key = rig.project.ok("POST", "/v1/keys", {"name": "mine", "scope": "admin"})
    owner = Api(rig.http, key["key"])
    session, unused = Api(rig.http, sign_in(rig.http, link_token(owner)).json()["token"]), link_token(owner)
    assert session.ok("GET", "/v1/project")["id"] == rig.project.id
    assert sign_in(rig.http, session.key).status_code == sign_in(rig.http, owner.key).status_code == 401

    if ending == "signed out":
        session.ok("DELETE", "/session")
    elif ending == "expired":
        rig.sql("UPDATE sessions SET expires_at = now()")
    else:
        rig.project.ok("DELETE", f"/v1/keys/{key['id']}")

    assert session.get("/v1/project").status_code == 401
    assert sign_in(rig.http, unused).status_code == (201 if ending == "signed out" else 401)


@pytest.mark.parametrize(("window", "periods"), [("hour", 60), ("day", 24), ("quarter", 90)])
def test_the_overview_counts_what_ended_and_what_waits(rig, window, periods):
    rig.verify(BLOCKED, model="small", prompt="v1")
    rig.verify(ALLOWED, model="small", prompt="v2")
    rig.verify(ALLOWED)
    rig.project.ok("POST", f"/v1/jobs/{rig.project.submit(model='large')['id']}/cancel")
    rig.project.submit()

    shown = rig.project.ok("GET", "/v1/overview", window=window)

    assert [shown["totals"][name] for name in traffic.COUNTED] == [4, 2, 0, 1, 0, 1]
    assert (len(shown["periods"]), sum(period["jobs"] for period in shown["periods"])) == (periods, 4)
    assert [(row["label"], row["jobs"]) for row in shown["models"]] == [("small", 2), (None, 1), ("large", 1)]
    assert (shown["live"]["queued"], shown["bulk"]["queued"], shown["bulk"]["oldest_seconds"]) == (1, 0, None)
    assert rig.project.ok("GET", "/v1/overview", window=window, model="small", prompt="v1")["totals"]["jobs"] == 1


def test_latency_is_close_to_the_truth(rig):
    for seconds in [50] * 9 + [300]:
        job = rig.project.submit(ALLOWED)
        rig.sql("UPDATE jobs SET created_at = now() - %s * interval '1s' WHERE id = %s", seconds, job["id"])
    rig.work()

    latency = rig.project.ok("GET", "/v1/overview")["totals"]["latency"]

    [[truth]] = rig.sql(
        "SELECT percentile_disc('{0.5,0.99}'::float[])"
        " WITHIN GROUP (ORDER BY date_part('epoch', finished_at - created_at)) FROM jobs"
    )
    assert [latency["p50"], latency["p99"]] == pytest.approx(truth, rel=0.42)


def test_erasing_a_job_takes_it_and_its_labels_out_of_the_totals(rig):
    rig.verify(model="kept")
    before = rig.sql("SELECT * FROM traffic ORDER BY seconds")
    for job in [rig.verify(model="kept"), rig.verify(model="erased"), rig.project.submit(prompt="unfinished")]:
        rig.project.ok("DELETE", f"/v1/jobs/{job['id']}")
    traffic.drop_old_totals(rig.runtime)

    assert rig.sql("SELECT * FROM traffic ORDER BY seconds") == before


@pytest.mark.parametrize("depths", [(1_000,), (2, 6)])
def test_a_search_pages_through_every_match_however_deep_it_lies(rig, monkeypatch, depths):
    monkeypatch.setattr(search, "_DEPTHS", depths)
    answers = ["A refund is due." if n in (0, 1, 9, 15, 16, 17) else "It ships today." for n in range(20)]
    jobs = [rig.project.submit(answer=answer, question="When?", id=f"case{n}") for n, answer in enumerate(answers)]

    def found(words):
        ids, paging = [], {}
        while True:
            page = rig.project.ok("GET", "/v1/jobs", search=words, limit=2, **paging)
            ids += [[job["id"] for job in jobs].index(item["id"]) for item in page["items"]]
            if not page["next_cursor"]:
                return ids
            paging = {"cursor": page["next_cursor"]}

    assert found("REFUNDS") == found("due & 'refund':* !(") == [17, 16, 15, 9, 1, 0]
    assert found("case3 shipping") == [3]
    assert found("refund today") == []
    assert found("the refund") == found("refund")
    assert rig.project.ok("GET", "/v1/jobs", search="refund")["items"][0]["excerpt"] == "A refund is due."


def test_a_search_finds_ids_parts_of_words_names_and_metadata_and_counts_them(rig):
    answer = "Will Müller’s order ORD-48040 is confirmed at kim@acme.example."
    wanted = rig.project.submit(answer=answer, question="Is it?", metadata={"plan": {"tier": "Platinum", "seats": 731}})
    rig.project.submit(metadata={"plan": None})
    searches = ["48040", "ord-48040", "acme.example", "Muller", "müller", "Will", "platinum", "731"]

    for words in [*searches, wanted["id"], wanted["id"][:8].upper()]:
        [job] = rig.project.ok("GET", "/v1/jobs", search=words)["items"]
        assert (job["id"], job["question"]) == (wanted["id"], "Is it?"), words
        assert rig.project.ok("GET", "/v1/jobs/count", search=words) == {"count": 1, "more": False}
    for words in ("plan", "?!", "00000000"):
        assert rig.project.ok("GET", "/v1/jobs", search=words)["items"] == []
    assert rig.project.ok("GET", "/v1/jobs/count")["count"] == 2


FOUND_BY = {
    "维修需要6到8个工作日，完成后我们会发短信到𠮷野家。": ["维修", "工作日", "短信 维修", "修", "𠮷野家"],
    "ご注文のヘルメットは、ORD-77で発送済みです🎉": ["ヘルメット", "ﾍﾙﾒｯﾄ", "発送済み", "77", "注文"],
    "يستغرق الإصلاحُ ٤٥ يوماً، وبالضمان؟": ["إصلاح", "الاصلاح", "45", "٤٥", "ضمان", "يوما"],
    "मरम्मत में कुछ दिन लगते हैं। ज़रूर आइए।": ["मरम्मत", "हैं", "जरूर", "आइए"],
    "Новый шлем «Орёл» ждёт Возврата✅": ["возврат", "НОВЫЙ", "новая", "шлемы", "орел"],
}


def test_a_search_finds_words_in_other_scripts(rig):
    jobs = {answer: rig.project.submit(answer=answer)["id"] for answer in FOUND_BY}

    def found(words):
        return [job["id"] for job in rig.project.ok("GET", "/v1/jobs", search=words)["items"]]

    for answer, searches in FOUND_BY.items():
        assert {words: found(words) for words in searches} == {words: [jobs[answer]] for words in searches}
    # The characters of the first are all there, but not side by side. The second differs by its voicing.
    assert found("工日") == found("ベルメット") == found("。") == []


def test_a_long_text_of_rare_characters_is_stored_and_searched(rig):
    rare = "".join(map(chr, random.Random(0).choices(range(0x20000, 0x2A6DF), k=100_000)))
    job = rig.project.submit(answer=rare[:15_000], question=rare[15_000:])

    assert [each["id"] for each in rig.project.ok("GET", "/v1/jobs", search=rare[70:74])["items"]] == [job["id"]]


def test_jobs_are_listed_by_when_they_ended_as_the_overview_counts_them(rig):
    slow, _unfinished = rig.verify(), rig.project.submit()
    rig.sql("UPDATE jobs SET created_at = now() - interval '2 days'")
    start = rig.project.ok("GET", "/v1/overview")["periods"][0]["start"]

    assert [job["id"] for job in rig.project.ok("GET", "/v1/jobs", ended_since=start)["items"]] == [slow["id"]]
    assert rig.project.ok("GET", "/v1/jobs/count", ended_since="2999-01-01T00:00:00Z")["count"] == 0


def test_a_link_lasts_an_hour_and_a_session_seven_days_with_the_scope_of_its_key(rig):
    def wait(interval):
        rig.sql("UPDATE sessions SET expires_at = expires_at - %s::interval", interval)

    reader = rig.project.with_key("read")
    early, late = link_token(reader), link_token(reader)
    wait("55 minutes")
    session = Api(rig.http, sign_in(rig.http, early).json()["token"])
    wait("5 minutes")
    assert sign_in(rig.http, late).status_code == 401

    wait("6 days 23 hours")
    assert session.ok("GET", "/v1/key")["scope"] == "read"
    assert session.request("PUT", "/v1/policy", json={}).status_code == 403
    wait("1 hour")
    assert session.get("/v1/key").status_code == 401
