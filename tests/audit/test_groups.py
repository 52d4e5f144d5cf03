from collections import Counter

import pytest
from scipy.stats import binomtest

from upheld import Case, Claim, Decision, Evidence, Label, Tier
from upheld.audit import groups as groups_module
from upheld.audit.failures import failures_in
from upheld.audit.groups import Groups
from upheld.inference.embeddings import load_embedder
from upheld.rendering.shares import percent, shares_of

POLICY = "You can return a bike within 30 days."


def grouped(*answers, label=Label.CONTRADICTED):
    groups = Groups(load_embedder())
    evidence = (Evidence(source_id="1", start=0, end=len(POLICY)),)
    for number, text in enumerate(answers, 1):
        claim = Claim(
            text=text, start=0, end=len(text), label=label, confidence=1, risk=1, tier=Tier.NLI, evidence=evidence
        )
        for failure in failures_in(Case(answer=text, sources=[POLICY]), [claim, claim]):
            groups.add(failure, number, "")
    return [[number for number, _ in group.examples] for group in groups.commonest()]


def test_one_wrong_value_in_any_words_is_one_group_and_another_value_is_another():
    assert grouped(
        "You can return a bike within 90 days.",
        "You can return a bike within **60 days** [1].",
        "Our return window is sixty days.",
        "Returns are accepted for 60 days.",
    ) == [[2, 3, 4], [1]]


def test_what_no_source_covers_is_grouped_by_meaning():
    assert grouped(
        "We offer free gift wrapping.",
        "Gift wrapping is free of charge.",
        "We offer free parking.",
        "We do not offer free gift wrapping.",
        "Students get 15% off.",
        "There is a 15% discount for students.",
        "Cancelling costs a fee of 15%.",
        label=Label.UNSUPPORTED,
    ) == [[1, 2], [5, 6], [3], [4], [7]]


def test_the_rarest_groups_are_forgotten_first(monkeypatch):
    monkeypatch.setattr(groups_module, "_MOST_GROUPS", 4)
    found = grouped(*(f"Returns take {days} days." for days in (2, 60, 60, 3, 4, 5, 6, 7, 60)))
    assert found[0] == [2, 3, 9]
    assert len(found) <= 4


@pytest.mark.parametrize("blocked", [0, 1, 41, 200])
def test_a_share_has_wilsons_interval(blocked):
    share = shares_of(Counter({Decision.BLOCKED: blocked, Decision.ALLOWED: 200 - blocked}))[Decision.BLOCKED]
    assert (share.low, share.high) == pytest.approx(binomtest(blocked, 200).proportion_ci(method="wilson"))


def test_a_rare_fault_is_not_rounded_away():
    assert [percent(share) for share in (0, 0.0001, 0.25, 0.9999, 1)] == ["0%", "<0.1%", "25%", ">99.9%", "100%"]
