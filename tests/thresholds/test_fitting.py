import json

import numpy as np
import pytest
from scipy.stats import binomtest

from tests.cli.conftest import upheld  # noqa: F401
from upheld.domain.policy import Policy, decide
from upheld.domain.result import Claim, Decision, Label, Result, Tier
from upheld.thresholds.bounds import upper_bounds
from upheld.thresholds.budgets import Budgets
from upheld.thresholds.fitting import Labelled, block_score, fit, flag_score
from upheld.thresholds.margin import with_margin


def claim(risk, label=Label.CONTRADICTED):
    risk = round(float(risk), 4)
    return Claim(text="It is.", start=0, end=6, label=label, confidence=risk, risk=risk, tier=Tier.NLI)


def labelled(risks, *, faithful=True, **sampling):
    return [Labelled(claims=[claim(risk)], faithful=faithful, **sampling) for risk in risks]


@pytest.mark.parametrize("hits", [0, 1, 7, 50])
def test_with_equal_weights_the_bound_is_that_of_clopper_and_pearson(hits):
    scores = np.array([1.0] * hits + [0.0] * (50 - hits))
    [bound] = upper_bounds(scores, np.full(50, 3.0), np.array([0.5]), np.array([3.0]), 0.9)
    assert bound == pytest.approx(binomtest(hits, 50, alternative="less").proportion_ci(0.9).high)


def test_a_score_is_the_threshold_at_which_the_gate_turns():
    random = np.random.default_rng(0)
    for _ in range(500):
        claims = [claim(random.integers(11) / 10, list(Label)[random.integers(5)]) for _ in range(random.integers(4))]
        policy = Policy(block_at=random.integers(11) / 10, flag_at=random.integers(1, 11) / 10)
        decision = decide(claims, policy)
        assert (block_score(claims, policy) >= policy.block_at) == (decision is Decision.BLOCKED)
        assert (flag_score(claims, policy) >= policy.flag_at) == (decision is not Decision.ALLOWED)


def test_a_fit_to_an_uneven_sample_keeps_its_budget_as_often_as_promised():
    """Faithful risks are uniform, so a threshold t wrongly blocks 1 - t. High risks are drawn far more often."""
    random, shares = np.random.default_rng(1), []
    for _ in range(100):
        low = labelled(random.uniform(0, 0.8, 60), weight=0.8 / 60, ceiling=0.8)
        high = labelled(random.uniform(0.8, 1, 140), weight=0.2 / 140)
        shares.append(1 - fit(low + high, Policy(), Budgets(false_blocks=0.05, confidence=0.9)).gate.block_at)

    assert np.mean(np.array(shares) <= 0.05) >= 0.9
    assert np.mean(shares) > 0.03


def test_the_margin_raises_the_odds_of_keeping_the_budget_and_costs_few_blocks():
    """Faithful risks are uniform. Unfaithful ones are above 0.99 or nowhere near, but for a few."""
    random, plain, wider = np.random.default_rng(2), [], []
    for _ in range(40):
        faithful = labelled(random.uniform(0, 1, 300))
        risks = np.round([*random.uniform(0.99, 1, 60), *random.uniform(0, 1, 90)], 4)
        budgets = Budgets(false_blocks=0.05)
        plain.append(fit(faithful, Policy(), budgets).gate.block_at)
        wider.append(fit(faithful + labelled(risks, faithful=False), Policy(), budgets).gate.block_at)
        assert wider[-1] >= plain[-1]
        assert sum(risk >= wider[-1] for risk in risks) >= 0.9 * sum(risk >= plain[-1] for risk in risks)

    assert np.mean(np.array(plain) >= 0.95) < np.mean(np.array(wider) >= 0.95) == 1


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        ([], 0.5),
        ([0.6, 0.9, 0.1], 0.5),
        ([0.6] + [0.9] * 99, 0.5),
        ([0.6] + [0.9] * 9 + [0.1] * 10, 0.75),
        ([0.6] * 2 + [0.9] * 8 + [0.1] * 10, 0.6),
        ([np.inf] * 10 + [-np.inf] * 10, 1),
    ],
    ids=["no labels", "few", "no noise", "mid gap", "ties", "always stopped"],
)
def test_the_margin_gives_up_only_what_is_within_noise(scores, expected):
    assert with_margin(0.5, np.array(scores), np.full(len(scores), 2.0)) == expected


def test_both_budgets_are_met_by_the_gate_that_is_given():
    answers = labelled(np.linspace(0, 1, 1001)) + labelled([0.9, 0.995], faithful=False)

    found = fit(answers, Policy(), Budgets(false_blocks=0.02, false_alarms=0.2))

    blocks, alarms = found.thresholds
    assert (blocks.after.unfaithful, alarms.after.unfaithful) == (0.5, 1)
    assert 0.01 < blocks.after.faithful < blocks.bound <= 0.02
    assert 0.17 < alarms.after.faithful < alarms.bound <= 0.2
    assert (found.gate.block_at, found.gate.flag_at) == (blocks.value, alarms.value)


@pytest.mark.parametrize(
    ("risks", "status", "words"),
    [
        ([], "too_few_labels", "at least 161 faithful answers, and there are 0"),
        ([0.1] * 160, "too_few_labels", "at least 161"),
        ([0.1] * 161, "fitted", "block_at=0.1001"),
        ([0.1] * 161 + [1], "too_few_labels", "Label more"),
        ([0.1] * 161 + [1] * 9, "out_of_reach", "even at 1"),
    ],
)
def test_a_fit_says_when_it_cannot_promise_the_budget(risks, status, words):
    found = fit(labelled(risks), Policy(), Budgets())
    assert found.thresholds[0].status == status
    assert words in found.thresholds[0].message
    assert (found.gate == Policy()) == (status != "fitted")


@pytest.fixture
def run(upheld, tmp_path, monkeypatch):  # noqa: F811
    """Runs `calibrate` beside a labelled spreadsheet and its results."""
    monkeypatch.chdir(tmp_path)
    risks = [n / 200 for n in range(100)] + [0.9] * 5
    rows = [f"{n};It is.;It is.; {str(risk > 0.5).upper()};" for n, risk in enumerate(risks)]
    (tmp_path / "labels.csv").write_text("\r\n".join(["id;sources;answer;Hallucinated;weight", *rows]), "utf-8-sig")
    common = {"decision": Decision.FLAGGED, "risk": 0.5, "abstained": False, "checker": "x"}
    results = [Result(id=str(n), claims=(claim(risk),), **common) for n, risk in enumerate(risks)]
    lines = [json.dumps(result.to_dict()) for result in results]
    for name, kept in {"results": lines, "short": lines[:-1], "long": lines * 2, "shuffled": lines[::-1]}.items():
        (tmp_path / name).write_text("\n".join(kept))
    return lambda line: upheld("calibrate", *line.split())


def test_calibrate_fits_saved_results(run):
    done = run("labels.csv --results results --false-blocks 5%")
    assert done.code == 0, done.err
    assert "100 faithful, 5 unfaithful" in done.out
    assert done.out.splitlines()[-2:] == [
        """upheld policy set 'gate.block_on=["contradicted", "unsupported"]' gate.block_at=0.4851 gate.block_by=risk""",
        "upheld verify FILE --block-on contradicted,unsupported --block-at 0.4851 --block-by risk",
    ]

    too_few = run("labels.csv --results results --json")
    assert (too_few.code, json.loads(too_few.out)["thresholds"][0]["status"]) == (3, "too_few_labels")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("labels.csv --results short", "fewer results"),
        ("labels.csv --results long", "more results"),
        ("labels.csv --results shuffled", "shuffled:1: this is the result of another answer"),
        ("labels.csv --results labels.csv", "labels.csv:1: not a result"),
        ("labels.csv --false-blocks 5", "0.05 or 5%"),
        ("labels.csv --false-blocks few", "--false-blocks"),
    ],
)
def test_calibrate_names_what_is_wrong(run, line, words):
    done = run(line)
    assert done.code == 2
    assert words in done.err


def test_calibrate_runs_the_model_and_needs_a_label(run, tmp_path):
    case = {"sources": ["Repairs take 6 to 8 working days."], "answer": "Repairs take 2 to 3 working days."}
    (tmp_path / "bare.jsonl").write_text(json.dumps(case))
    rows = [{**case, "hallucinated": True}] + [{**case, "answer": case["sources"][0], "hallucinated": False}] * 5
    (tmp_path / "full.jsonl").write_text("\n".join(map(json.dumps, rows)))

    assert "bare.jsonl:1: no hallucinated among the columns" in run("bare.jsonl").err
    [threshold] = json.loads(run("full.jsonl --false-blocks 0.5 --json").out)["thresholds"]
    assert threshold["after"] == {"faithful": 0, "unfaithful": 1}


def test_calibrate_does_not_guess_a_missing_weight(run, tmp_path):
    (tmp_path / "gap.csv").write_text("sources,answer,hallucinated,weight\nIt is.,It is.,no,50\nIt is.,It is.,no,\n")

    done = run("gap.csv")

    assert (done.code, "gap.csv: row 2 has no weight" in done.err) == (2, True)
