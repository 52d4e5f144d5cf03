"""Fits the calibrated model and its threshold on dev/ and on the groups of our corpus that the encoder never saw."""

import argparse
import random
import zlib
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from benchmark.labelled import Row, overlaps, read_rows
from benchmark.metrics import Outcome, measure
from training import conversations, corpus, languages
from training.examples import CORPUS, corpus_groups
from upheld import Case, Verifier
from upheld.inference.pairs import Pair, Scorer
from upheld.verification.calibration import Calibration, RiskModel
from upheld.verification.checks import Check, read_case
from upheld.verification.looks import examine
from upheld.verification.signals import Signals, signals
from upheld.verification.verdicts import least_risk


class Recipe(NamedTuple):
    """How one calibration is fitted."""

    shares: dict[str, float]
    """How much each set counts in the fit, whatever its size."""
    caught_at: float
    caught_at_in_conversation: float
    """Both are chosen from the report that this prints."""
    signals: tuple[str, ...] = ()
    """With few answers, all the signals would fit their noise. Then only these count, in one model for all traffic."""


ENGLISH = Recipe(
    {
        "ragtruth": 0.6,
        "summedits": 0.14,
        "wice": 0.02,
        "everyday": 0.08,
        "pitfalls": 0.05,
        "corpus": 0.07,
        "agents": 0.03,
        "conversations": 0.12,
        "tatqa": 0.02,
        "our conversations": 0.12,
    },
    0.42,
    0.44,
)
MULTILINGUAL = Recipe(
    {"languages": 0.3, "jhars": 0.1, "native": 0.4, "foreign conversations": 0.15},
    0.35,
    0.5,
    ("unfaithful", "unfaithful_at_first", "blamed_words"),
)
RECIPES = {"english": ENGLISH, "multilingual": MULTILINGUAL}
SHARES = ENGLISH.shares | MULTILINGUAL.shares
LEAST_SPREAD = 0.2
"""Keeps a rare signal from getting a huge weight."""
LEAST_ANSWERS = 100
ANSWER_LOSS = 6
SHARPNESS = 2
"""Of the soft maximum that stands for an answer's worst claim."""
RIDGE = 0.002
FOLDS = 5


class Answer(NamedTuple):
    set: str
    row: Row
    spans: list[tuple[int, int]]
    """Of each claim that the model read. The next two are in the same order."""
    signals: list[Signals]
    least_risks: list[float]
    is_conversation: bool

    def risks(self, calibration: Calibration) -> list[float]:
        fitted = map(calibration.model_for(is_conversation=self.is_conversation).claim_risk, self.signals)
        return [max(pair) for pair in zip(fitted, self.least_risks, strict=True)]

    def with_only(self, names: tuple[str, ...]) -> "Answer":
        return self._replace(signals=[{name: claim[name] for name in names} for claim in self.signals])

    def targets(self) -> np.ndarray:
        """1 for each faulty claim. Where only the answer is labelled, its most suspect claim takes the blame."""
        if self.row["spans"] is not None:
            return np.array([overlaps(self.row["spans"], *span) for span in self.spans], float)
        suspicion = np.array([claim["unfaithful"] for claim in self.signals])
        return (suspicion == suspicion.max()) * float(self.row["hallucinated"])


def rows_of(name: str, data: Path) -> list[Row]:
    rng = random.Random(0)
    if name in ("corpus", "native"):
        written = corpus_groups(data) if name == "corpus" else languages.native_groups()
        groups = [group for group in written if corpus.is_held_out(group.name)]
        rows = [corpus.draw(g, *answer, rate, rng) for g in groups for answer in g.answers for rate in (0, 0.2)]
    elif name in ("our conversations", "foreign conversations"):
        written = conversations.read_exchanges(CORPUS) if name == "our conversations" else languages.exchanges()
        exchanges = [exchange for exchange in written if corpus.is_held_out(exchange.group)]
        rows = [row for e in exchanges for row in (e.draw(0, rng), e.draw(0.2, rng), *islice(e.draw_twins(rng), 1))]
    else:
        # A wrong answer in TAT-QA often has right arithmetic, so it is no example of a fault.
        return [row for row in read_rows(data / f"dev/{name}.jsonl.gz") if name != "tatqa" or not row["hallucinated"]]
    return list({(row["group"], row["answer"], row["hallucinated"]): row for row in rows}.values())


def read_answers(data: Path, recipe: Recipe, scorer: Scorer) -> list[Answer]:
    answers = []
    for name in recipe.shares:
        for row in rows_of(name, data):
            checks = [item for item in read_case(Case.parse(row)) if isinstance(item, Check)]
            looks = examine([(check, check.selections[0]) for check in checks], scorer)
            if read := [look for look in looks if look and look.selection.entries]:
                spans = [(look.check.piece.start, look.check.piece.end) for look in read]
                inputs = list(map(signals, read))
                least = list(map(least_risk, read, inputs))
                answers.append(Answer(name, row, spans, inputs, least, read[0].check.index.is_conversation))
    return answers


def fit(answers: list[Answer], recipe: Recipe, weights: str = "") -> Calibration:
    on_sources, in_conversation = ([a for a in answers if a.is_conversation is kind] for kind in (False, True))
    if recipe.signals:
        on_sources = in_conversation = [answer.with_only(recipe.signals) for answer in answers]
    return Calibration(
        weights=weights,
        on_sources=fit_model(on_sources, recipe.caught_at),
        in_conversation=fit_model(in_conversation, recipe.caught_at_in_conversation),
    )


def fit_model(answers: list[Answer], caught_at: float) -> RiskModel:
    """Logistic regression on each claim's signals, with a second loss on an answer's worst, which the gate reads."""
    inputs, targets = [answer.signals for answer in answers], [answer.targets() for answer in answers]
    table = np.array([list(row.values()) for rows in inputs for row in rows])
    mean, spread = table.mean(0), np.maximum(table.std(0), LEAST_SPREAD)
    table = np.column_stack([(table - mean) / spread, np.ones(len(table))])
    owner = np.repeat(np.arange(len(answers)), [len(rows) for rows in inputs])
    target, unfaithful = np.concatenate(targets), np.array([answer.row["hallucinated"] for answer in answers])
    sets = [answer.set for answer in answers]
    weight, answer_weight = _weights([sets[n] for n in owner]), ANSWER_LOSS * _weights(sets)

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        logits = table @ parameters
        powers = np.exp(SHARPNESS * logits)
        totals = np.bincount(owner, powers)
        worst, slopes = np.log(totals) / SHARPNESS, np.append(parameters[:-1], 0)
        value = weight @ (np.logaddexp(0, logits) - target * logits) + RIDGE * slopes @ slopes / 2
        value += answer_weight @ (np.logaddexp(0, worst) - unfaithful * worst)
        pull = (
            weight * (expit(logits) - target) + (answer_weight * (expit(worst) - unfaithful) / totals)[owner] * powers
        )
        return value, table.T @ pull + RIDGE * slopes

    *slopes, bias = minimize(loss, np.zeros(table.shape[1]), jac=True, method="L-BFGS-B", tol=1e-10).x
    return RiskModel(
        bias=round(bias - (slopes / spread) @ mean, 4),
        slopes=dict(zip(inputs[0][0], (slopes / spread).round(4), strict=True)),
        caught_at=caught_at,
    )


def _weights(sets: list[str]) -> np.ndarray:
    sizes = Counter(sets)
    # A set's few answers of the other kind must not get its whole share.
    return np.array([SHARES[name] / max(sizes[name], LEAST_ANSWERS) for name in sets])


def cross_validated_risks(answers: list[Answer], recipe: Recipe) -> list[list[float]]:
    """Each claim's risk under a model that was fitted without its group."""
    risks: list[list[float]] = [[] for _ in answers]
    folds = np.array([zlib.adler32(answer.row["group"].encode()) % FOLDS for answer in answers])
    for fold in range(FOLDS):
        fitted = fit([answers[n] for n in np.flatnonzero(folds != fold)], recipe)
        for n in np.flatnonzero(folds == fold):
            risks[n] = answers[n].risks(fitted)
    return risks


def report(answers: list[Answer], risks: list[list[float]]) -> None:
    for caught_at in (0.32, 0.36, 0.4, 0.44, 0.48, 0.52, 0.8, 0.85, 0.9):
        print(f"caught at {caught_at}")
        for name in dict.fromkeys(answer.set for answer in answers):
            worst = [(a.row["hallucinated"], max(r)) for a, r in zip(answers, risks, strict=True) if a.set == name]
            metrics = measure([Outcome(unfaithful, risk >= caught_at, risk) for unfaithful, risk in worst])
            shown = ("F1", "balanced accuracy", "recall", "false alarms", "AUROC")
            print(f"  {name:22}", *(f"{metric} {metrics[metric]:.3f}" for metric in shown))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", choices=RECIPES)
    parser.add_argument("data", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    recipe, scorer = RECIPES[arguments.models], Verifier().scorer
    answers = read_answers(arguments.data, recipe, scorer)
    report(answers, cross_validated_risks(answers, recipe))
    [score] = scorer.score([Pair("It rains.", "It is wet.", multilingual=recipe is MULTILINGUAL)])
    assert score
    assert score.weights, "Only Upheld's own models can be calibrated."
    arguments.output.write_text(fit(answers, recipe, score.weights).model_dump_json(indent=2) + "\n")


if __name__ == "__main__":
    main()
