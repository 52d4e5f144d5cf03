import pytest
from structlog.testing import capture_logs

from tests.service.stack import ALLOWED, BLOCKED, SOURCE

RETURNS = "You can return an unused bike within 30 days."
STORED = {"answer": f"Hello! {SOURCE}", "source_ids": ["repairs"]}


@pytest.fixture
def api(rig):
    rig.project.ok("PUT", "/v1/policy", {"memory": True})
    rig.project.ok("PUT", "/v1/sources/repairs", {"text": f"🚲 Bikes\n\n{SOURCE}"})
    return rig.project


def listed(api, **query):
    return api.ok("GET", "/v1/memory", **query)["items"]


def of_job(api, job):
    return api.ok("GET", f"/v1/jobs/{job['id']}/memory")["items"]


def test_the_supported_claims_of_an_allowed_answer_are_kept_with_their_evidence(rig, api):
    job = rig.verify(STORED)

    [claim] = of_job(api, job)
    assert (claim["text"], claim["job_id"], claim["freshness"]) == (SOURCE, job["id"], "current")
    assert STORED["answer"][claim["start"] : claim["end"]] == SOURCE
    assert claim["evidence"][0].items() >= {"source_id": "repairs", "version": 1, "text": SOURCE}.items()
    assert listed(api) == [claim]


def test_nothing_is_kept_of_an_answer_that_did_not_pass_or_unless_the_policy_asks(rig, api):
    for rest, decision in [(BLOCKED["answer"], "blocked"), ("The mayor signs every helmet.", "flagged")]:
        assert rig.verify(ALLOWED, answer=f"{SOURCE} {rest}")["decision"] == decision
    api.ok("PUT", "/v1/policy", {})
    assert rig.verify(ALLOWED)["decision"] == "allowed"

    assert listed(api, stale="include") == []


def test_a_claim_is_stale_for_as_long_as_its_source_differs(rig, api):
    job, text = rig.verify(STORED), api.ok("GET", "/v1/sources/repairs")["text"]
    api.ok("PUT", "/v1/sources/returns", {"text": RETURNS})
    other = rig.verify({"answer": RETURNS, "source_ids": ["returns"]})

    api.ok("PUT", "/v1/sources/repairs", {"text": BLOCKED["answer"]})
    [claim] = of_job(api, job)
    assert (claim["freshness"], claim["evidence"][0]["text"]) == ("stale", SOURCE)
    assert listed(api) == of_job(api, other)
    assert listed(api, stale="only") == [claim]

    api.ok("PUT", "/v1/sources/repairs", {"text": text})
    assert of_job(api, job)[0]["freshness"] == "current"

    api.ok("DELETE", "/v1/sources/repairs")
    assert of_job(api, job)[0]["freshness"] == "stale"


def test_a_source_that_changes_while_the_job_waits_gives_a_stale_claim(rig, api):
    job = api.submit(STORED)
    api.ok("PUT", "/v1/sources/repairs", {"text": BLOCKED["answer"]})
    rig.work()

    assert of_job(api, job)[0]["freshness"] == "stale"


def test_an_erased_source_leaves_no_passage_even_if_its_id_is_used_again(rig, api):
    job = rig.verify(STORED)
    api.ok("DELETE", "/v1/sources/repairs", erase=True)
    api.ok("PUT", "/v1/sources/repairs", {"text": RETURNS})

    [claim] = of_job(api, job)
    assert (claim["freshness"], claim["evidence"][0]["text"]) == ("stale", None)
    assert rig.sql("SELECT 1 FROM memory_evidence WHERE text IS NOT NULL") == []


def test_a_source_that_came_with_the_job_is_never_called_current(rig, api):
    [claim] = of_job(api, rig.verify(ALLOWED))
    assert (claim["freshness"], claim["evidence"][0]["text"]) == ("untracked", SOURCE)


def test_claims_are_searched_in_other_scripts(rig, api):
    for question in ("自行车维修要多久？", "Сроки Ремонта?"):
        # Set afterwards, so that the test does not wait for the model of other languages.
        rig.sql("UPDATE memories SET question = %s WHERE job_id = %s", question, rig.verify(ALLOWED)["id"])

    def questions(words):
        return [claim["question"] for claim in listed(api, search=words)]

    assert questions("维修") == questions("车维修要") == questions("repairs -ремонт") == ["自行车维修要多久？"]
    assert questions("ремонт") == questions("repairs -维修") == ["Сроки Ремонта?"]


def test_claims_are_searched_and_paged(rig, api):
    rig.verify({"answer": f"{SOURCE} {RETURNS}", "sources": [SOURCE, RETURNS]})
    rig.verify(STORED, question="How long does a tune-up take?")

    assert [claim["text"] for claim in listed(api, search="returning bikes")] == [RETURNS]
    assert len(listed(api, search="tune-up")) == len(listed(api, source_id="repairs")) == 1
    assert listed(api, search="'); & | !( helmets") == []
    first = api.ok("GET", "/v1/memory", limit=2)
    assert first["items"] + listed(api, cursor=first["next_cursor"]) == listed(api)
    assert len(listed(api)) == 3


def test_a_claim_goes_when_it_is_forgotten_or_its_job_is_erased(rig, api):
    forgotten, erased = rig.verify(ALLOWED), rig.verify(STORED)

    api.ok("DELETE", f"/v1/memory/{of_job(api, forgotten)[0]['id']}")
    assert listed(api) == of_job(api, erased)
    api.ok("DELETE", f"/v1/jobs/{erased['id']}")

    assert rig.sql("SELECT 1 FROM memories UNION ALL SELECT 1 FROM memory_evidence") == []


def test_a_remembered_claim_is_no_evidence(rig, api):
    case = {"answer": SOURCE, "sources": [RETURNS]}
    before = rig.verify(case)["result"]
    assert of_job(api, rig.verify(ALLOWED))

    assert rig.verify(case)["result"] == before
    assert [claim["label"] for claim in before["claims"]] == ["unsupported"]


def test_a_failure_to_remember_costs_the_job_nothing(rig, api):
    rig.sql("ALTER TABLE memory_evidence ADD CHECK (false)")

    with capture_logs() as logs:
        assert rig.verify(ALLOWED)["decision"] == "allowed"

    assert "optional_work_failed" in [line["event"] for line in logs]
    assert rig.sql("SELECT 1 FROM memories") == []
