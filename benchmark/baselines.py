"""Simpler checkers to compare with. Each gives an answer a risk: that of its worst sentence."""

from collections.abc import Callable

import numpy as np

from benchmark.labelled import Row
from upheld import Case
from upheld.inference import hub
from upheld.inference.embeddings import load_embedder
from upheld.inference.loading import load_scorer
from upheld.inference.pairs import Pair
from upheld.settings import Settings
from upheld.verification.checks import Check, read_case
from upheld.verification.english.words import terms
from upheld.verification.sentences import sentences

Baseline = Callable[[Row], float]


def word_overlap(row: Row) -> float:
    """The share of a sentence's content words that no source has."""
    known = {term for source in row["sources"] for term in terms(source["text"])}
    stems = (set(terms(sentence)) for sentence in _sentences(row["answer"]))
    return max((len(own - known) / len(own) for own in stems if len(own) >= 2), default=0)


def embedding_cosine(row: Row) -> float:
    """How far a sentence is from the nearest sentence of the sources, by all-MiniLM-L6-v2."""
    _, _, cosines = _nearness(row)
    return float(np.clip(1 - cosines.max(axis=1, initial=0), 0, 1).max(initial=0))


def stock_nli(row: Row) -> float:
    """The chance that none of the five nearest source sentences entails it, by the model before tuning."""
    claims, passages, cosines = _nearness(row)
    scorer = load_scorer(Settings.load(model=hub.SMALL.fetch()))
    risks = []
    for claim, near in zip(claims, cosines, strict=True):
        scores = scorer.score([Pair(passages[n], claim) for n in np.argsort(-near)[:5]])
        risks.append(1 - max((score.entailment for score in scores if score), default=0))
    return max(risks, default=0)


def one_model(row: Row, *, large: bool) -> float:
    """Our claims and evidence, read once by one tuned model, without the other signals and the calibration."""
    checks = [item for item in read_case(Case.parse(row)) if isinstance(item, Check)]
    scores = load_scorer(Settings.load()).score([c.pair(c.selections[-1])._replace(hard=large) for c in checks])
    return max((score.fault if score else 1 for score in scores), default=0)


def _sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentences(text, 0, len(text))]


def _nearness(row: Row) -> tuple[list[str], list[str], np.ndarray]:
    claims = _sentences(row["answer"])
    passages = [sentence for source in row["sources"] for sentence in _sentences(source["text"])]
    vectors = load_embedder().embed(claims + passages)
    return claims, passages, vectors[: len(claims)] @ vectors[len(claims) :].T
