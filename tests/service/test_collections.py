"""Collections, uploads and the groups of failed claims."""

import pytest

from tests.files import PICTURE, lines, pdf
from upheld import KnowledgeBase
from upheld.service.failures.steps import queue_grouping
from upheld.service.sources.service import drop_released_versions
from upheld.verification.knowledge import base

RIGHT, WRONG = (f"You can return a bike within {days} days of delivery." for days in (30, 60))
DOCUMENTS = {"shop/returns.pdf": f"Frames have a warranty.\n\f{RIGHT}\n\f", "news.txt": "The council met. " * 400}


def put(api, documents=DOCUMENTS):
    listed = [{"name": name, "text": text} for name, text in documents.items()]
    return api.ok("PUT", "/v1/collections/docs", {"documents": listed})


def asking(answer=WRONG):
    return {"answer": answer, "collection": "docs"}


def groups(rig, **query):
    queue_grouping(rig.runtime)
    rig.work()
    return rig.project.ok("GET", "/v1/failed-claims", **query)["items"]


def test_a_job_gets_the_librarys_result_and_shows_only_the_documents_that_it_quotes(rig, verifier):
    put(rig.project)
    job = rig.verify(asking())

    knowledge = KnowledgeBase([{"id": name, "text": text} for name, text in DOCUMENTS.items()])
    assert job["result"] == verifier.verify(WRONG, knowledge=knowledge).to_dict()
    assert job["result"]["claims"][0]["evidence"][0]["page"] == 2
    case = rig.project.ok("GET", f"/v1/jobs/{job['id']}/case")
    assert case["collection"] == {"name": "docs", "version": 1}
    assert [(each["id"], each["stored_as"]) for each in case["sources"]] == [
        ("shop/returns.pdf", "docs:shop:returns.pdf")
    ]


def test_all_the_jobs_of_a_version_share_one_index(rig, monkeypatch):
    built, postings = [], base.Postings
    monkeypatch.setattr(base, "Postings", lambda texts: built.append(1) or postings(texts))
    put(rig.project)
    assert [rig.verify(asking(answer))["decision"] for answer in (RIGHT, WRONG)] == ["allowed", "blocked"]
    assert len(built) == 1


def test_only_what_changed_is_stored(rig):
    assert put(rig.project).items() >= {"version": 1, "stored": 2}.items()
    assert put(rig.project).items() >= {"version": 1, "stored": 0}.items()
    changed = put(rig.project, {"news.txt": DOCUMENTS["news.txt"], "new.md": "New."})

    assert changed.items() >= {"version": 2, "documents": 2, "stored": 1, "removed": 1}.items()
    assert rig.sql("SELECT count(*) FROM source_versions") == [(3,)]
    stale = {"documents": [{"name": "new.md", "content_hash": "0"}]}
    assert rig.project.request("PUT", "/v1/collections/docs", json=stale).status_code == 409


def test_a_job_keeps_its_version_whatever_becomes_of_the_collection(rig):
    put(rig.project)
    early = rig.project.submit(asking())
    rig.project.ok("PUT", "/v1/sources/docs:shop:returns.pdf", {"text": WRONG})
    late = rig.project.submit(asking())
    rig.project.ok("DELETE", "/v1/collections/docs")
    drop_released_versions(rig.runtime)
    rig.work()

    assert [rig.project.job(job)["decision"] for job in (early, late)] == ["blocked", "allowed"]
    assert rig.project.post("/v1/verifications", asking()).status_code == 422
    for job in (early, late):
        rig.project.ok("DELETE", f"/v1/jobs/{job['id']}")
    drop_released_versions(rig.runtime)
    assert rig.sql("SELECT count(*) FROM source_versions") == [(0,)]


@pytest.mark.parametrize("erased", ["sources/docs:shop:returns.pdf", "collections/docs"])
def test_erasing_a_document_reaches_jobs_groups_and_memory(rig, erased):
    rig.project.ok("PUT", "/v1/policy", {"memory": True})
    put(rig.project)
    job, _ = rig.verify(asking()), rig.verify(asking(RIGHT))
    assert groups(rig)[0]["evidence"] == {"source_id": "shop/returns.pdf", "page": 2, "text": RIGHT}
    waiting = rig.project.submit(asking(RIGHT))

    rig.project.ok("DELETE", f"/v1/{erased}", erase=True)

    assert groups(rig)[0]["evidence"]["text"] is None
    assert rig.project.ok("GET", f"/v1/jobs/{job['id']}/case")["sources"][0]["text"] is None
    assert rig.project.ok("GET", "/v1/memory", stale="only")["items"][0]["evidence"][0]["text"] is None
    assert rig.project.job(waiting)["status"] == "failed"


def test_groups_lead_to_their_jobs_and_go_with_them(rig):
    put(rig.project)
    answers = [WRONG, "Bikes can be returned within sixty days of delivery.", WRONG.replace("60", "90"), RIGHT]
    first, second, *_ = jobs = [rig.verify(asking(answer)) for answer in answers]

    common, rare = groups(rig, label="contradicted")
    assert (common["answers"], rare["answers"], rare["says"]) == (2, 1, answers[2])
    listed = rig.project.ok("GET", f"/v1/failed-claims/{common['id']}/jobs")["items"]
    assert [each["job_id"] for each in listed] == [second["id"], first["id"]]

    rig.project.ok("DELETE", f"/v1/jobs/{first['id']}")
    assert WRONG not in str(rig.sql("SELECT * FROM failed_claims"))
    jobs.append(rig.verify(asking()))
    assert groups(rig)[0].items() >= {"id": common["id"], "answers": 2}.items()
    for job in jobs[1:]:
        rig.project.ok("DELETE", f"/v1/jobs/{job['id']}")
    assert groups(rig) == []


def test_files_are_read_on_upload_and_a_bad_one_is_named(rig):
    def upload(method, path, **files):
        return rig.project.request(method, f"/v1/{path}", files=[("file", each) for each in files.items()])

    returns, scan = {"returns.pdf": pdf(lines(RIGHT), PICTURE)}, {"scan.pdf": pdf(PICTURE)}
    assert upload("POST", "documents", **returns).json()["text"] == f"{RIGHT}\n\f\n\f"
    assert upload("PUT", "sources/returns/file", **returns).json()["note"].endswith("were not read: 2.")
    refused = upload("POST", "collections/docs/files", **returns, **scan)
    assert (refused.status_code, "scan.pdf: it has no text" in refused.text) == (422, True)
    assert rig.project.get("/v1/collections/docs").status_code == 404

    put(rig.project)
    assert upload("POST", "collections/docs/files", **{"a.md": b"A."}).json()["documents"] == 3


def test_a_collection_has_limits(make_rig):
    api = make_rig(max_collection_characters=100).project
    reply = api.request("PUT", "/v1/collections/docs", json={"documents": [{"name": "a", "text": "a" * 101}]})
    assert (reply.status_code, "UPHELD_MAX_COLLECTION_CHARACTERS" in reply.text) == (413, True)
    assert api.ok("GET", "/v1/sources")["items"] == []
