"""Wrote the files beside it. It runs only in a checkout of the released commit, 5f02547.

Copy it into tests/service there, and run `RELEASED_FILES=FOLDER pytest tests/service/make_files.py`.
"""

import gzip
import json
import os
import subprocess
from pathlib import Path

from upheld.services.pools import Pool

from tests.service.stack import ALLOWED, BLOCKED, SOURCE
from tests.service.test_judge import DOUBTFUL
from tests.service.test_streams import open_socket, say, start
from upheld.stack import programs

SIGNING_KEY = "the signing key of the released files"
SAMPLES = {"question": "Which is the largest planet?", "samples": ["Jupiter", "It is Jupiter.", "Saturn"]}
QUESTION = {"question": SAMPLES["question"], "connections": ["local"], "repeats": 3}
SUITE = {"defaults": {"repeats": 3}, "tests": [{"name": "planet", "prompt": "Which is it?", "criterion": "Jupiter"}]}
EVALUATION = {"name": "shop", "judge": "lexical", "cases": [{"id": "a", **ALLOWED}, {"id": "b", **BLOCKED}]}


def test_write(make_rig, llm, tmp_path, monkeypatch):
    rig = make_rig(connections=llm.write_connections(tmp_path), signing_key=SIGNING_KEY)
    api, folder, llm.reply = rig.project, Path(os.environ["RELEASED_FILES"]), "Jupiter"
    webhook = api.ok("POST", "/v1/webhooks", {"url": "http://127.0.0.1:1/replaced-by-the-test"})
    ended = end_jobs(rig)
    (folder / "ledger.jsonl").write_bytes(api.get("/v1/ledger/export").content)
    (folder / "report.json").write_bytes(api.get(f"/v1/evaluations/{ended['evaluation']['id']}/report").content)
    paths = [f"/v1/jobs/{job['id']}" for job in ended.values()]
    paths += [f"/v1/jobs/{ended['blocked']['id']}/{part}" for part in ("case", "entry")]
    paths += ["/v1/sources/repairs", "/v1/memory", "/v1/reviews", "/v1/evaluation-baselines", "/v1/suites/space"]
    served = {path: api.ok("GET", path) for path in [*paths, "/v1/keys"]}
    waiting = leave_jobs_waiting(rig, monkeypatch)

    facts = {"key": api.key, "signing_key": SIGNING_KEY, "webhook_secret": webhook["secret"]}
    (folder / "expected.json").write_text(json.dumps({**facts, "waiting": waiting, "served": served}, indent=1) + "\n")
    dump = [programs.fetch(rig.runtime.settings) / "pg_dump", "--inserts", "--no-owner", "--no-privileges"]
    sql = subprocess.check_output([*dump, rig.runtime.settings.secret("owner_database_url")])
    (folder / "database.sql.gz").write_bytes(gzip.compress(sql, mtime=0))


def end_jobs(rig):
    api = rig.project
    api.ok("PUT", "/v1/policy", {"memory": True})
    api.ok("PUT", "/v1/sources/repairs", {"text": SOURCE})
    api.ok("PUT", "/v1/suites/space", SUITE)
    history = [{"role": "user", "content": "My bike is broken."}]
    jobs = {
        "blocked": api.submit(question="How long?", history=history, model="m1", metadata={"ticket": 7}),
        "allowed": api.submit({"answer": SOURCE, "source_ids": ["repairs"]}),
        "failed": api.submit(deadline_seconds=1e-6),
        "cancelled": api.ok("POST", f"/v1/jobs/{api.submit()['id']}/cancel"),
        "consistency": api.ok("POST", "/v1/consistency-checks", SAMPLES),
        "question": api.ok("POST", "/v1/consistency-checks", QUESTION),
        "suite": api.ok("POST", "/v1/consistency-checks", {"suite": "space"}),
        "evaluation": api.ok("POST", "/v1/evaluations", EVALUATION),
    }
    erased = api.submit(ALLOWED)
    rig.work()
    api.ok("DELETE", f"/v1/jobs/{erased['id']}")
    api.ok("PUT", f"/v1/evaluations/{jobs['evaluation']['id']}/baseline", {})
    api.ok("POST", f"/v1/jobs/{jobs['blocked']['id']}/reviews", {"claim": 0, "right": True})
    return jobs


def leave_jobs_waiting(rig, monkeypatch):
    """At each step whose name or input could change, and under the lease of a worker that died."""
    api, jobs = rig.project, {}
    monkeypatch.setattr("upheld.services.evaluations.running._SECONDS_PER_TURN", -1)
    jobs["half of a shard"] = api.ok("POST", "/v1/evaluations", EVALUATION)
    for _ in range(2):
        rig.run_batch(bulk=True)
    jobs["sampling"] = api.ok("POST", "/v1/consistency-checks", QUESTION)
    for _ in range(2):
        rig.run_batch(Pool.PROVIDERS, bulk=True)

    api.ok("PUT", "/v1/policy", {"judge": {"connection": "local"}})
    jobs["judge"] = api.submit(DOUBTFUL)
    api.ok("PUT", "/v1/policy", {"repair": {"connection": "local", "max_steps": 1}})
    blocked = api.submit()
    rig.run_batch()
    jobs["repair"] = {"id": api.ok("GET", f"/v1/jobs/{blocked['id']}/repair")["latest_job_id"]}
    api.ok("PUT", "/v1/policy", {})

    jobs["leased"] = api.submit()
    rig.sql("UPDATE units SET lease = gen_random_uuid() WHERE job_id = %s", jobs["leased"]["id"])
    jobs["verification"] = api.submit()
    [jobs["bulk"]] = api.ok("POST", "/v1/verifications/batch", {"cases": [ALLOWED]})["jobs"]
    jobs["consistency"] = api.ok("POST", "/v1/consistency-checks", SAMPLES)
    jobs["suite"] = api.ok("POST", "/v1/consistency-checks", {"suite": "space"})
    jobs["evaluation"] = api.ok("POST", "/v1/evaluations", EVALUATION)
    with open_socket(rig) as socket:
        jobs["stream"] = start(socket)
        say(rig, socket, "We open at 9. We")
    return {name: job["id"] for name, job in jobs.items()}
