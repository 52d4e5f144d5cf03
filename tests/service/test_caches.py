"""What a worker remembers of the texts that it has checked."""

import pytest

from tests.service.stack import BLOCKED
from upheld.service.projects.caches import ErasureWatch


class Counting:
    def __init__(self, scorer):
        self.fingerprint, self._scorer, self.pairs = scorer.fingerprint, scorer, 0

    def score(self, pairs):
        self.pairs += len(pairs)
        return self._scorer.score(pairs)


def reaches_the_model(rig, *projects):
    """How many pairs are scored when each project sends the same case."""
    if not isinstance(rig.scorer, Counting):
        rig.scorer = Counting(rig.scorer)
    before = rig.scorer.pairs
    for project in projects:
        project.submit(BLOCKED)
    rig.work()
    return rig.scorer.pairs - before


def test_a_project_gains_from_its_own_cache_and_never_from_anothers(rig):
    pairs = reaches_the_model(rig, rig.project)
    assert pairs
    assert reaches_the_model(rig, rig.project) == 0
    assert reaches_the_model(rig, rig.project, rig.operator.new_project()) == pairs


def test_with_the_cache_off_every_pair_is_scored(make_rig):
    rig = make_rig(cache=False)
    assert reaches_the_model(rig, rig.project) == reaches_the_model(rig, rig.project) > 0


@pytest.mark.parametrize("erased", ["job", "source"])
def test_an_erasure_empties_the_caches_of_workers(rig, erased):
    watch = ErasureWatch()

    def is_remembered():
        with rig.runtime.transaction() as db:
            watch.catch_up(db)
        return reaches_the_model(rig, rig.project) == 0

    rig.project.ok("PUT", "/v1/sources/hours", {"text": "We open at 9."})
    assert (is_remembered(), is_remembered()) == (False, True)

    job = rig.project.ok("GET", "/v1/jobs")["items"][0]
    rig.project.ok("DELETE", f"/v1/jobs/{job['id']}" if erased == "job" else "/v1/sources/hours", erase=True)

    assert not is_remembered()
