"""The entry point of consistency checks, for the library, the CLI and the worker alike."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from upheld.consistency.clusters import cluster_samples, entropy, read_samples
from upheld.consistency.cosine import Cosine
from upheld.consistency.entailment import Entailment
from upheld.consistency.results import DEFAULT_THRESHOLD, ClaimRisk, Cluster, Consistency, SampleSet, Stability
from upheld.consistency.risk import answer_risk
from upheld.consistency.samples import Sample, read_sample
from upheld.consistency.stances import Stances
from upheld.inference.embeddings import Embedder
from upheld.inference.loading import load_scorer
from upheld.inference.pairs import Scorer
from upheld.settings import Device, Settings

SCORING_VERSION = 2
"""Raise it with any change that can move a sample to another cluster, or a risk."""
FEWEST_SAMPLES = 3
_STABLE_SHARE = 0.9
_MIXED_SHARE = 0.5
_FEWEST_ANSWERED = 0.5


class ConsistencyChecker:
    """Tells whether a model's samples of an answer agree. Make one and share it: it is safe across threads.

    With an `embedder`, samples are clustered by cosine in place of entailment. Risks come from the NLI model always.
    """

    def __init__(
        self,
        *,
        embedder: Embedder | None = None,
        threshold: float = DEFAULT_THRESHOLD,
        model: str | Path | None = None,
        device: Device | None = None,
        scorer: Scorer | None = None,
    ) -> None:
        self.scorer = scorer or load_scorer(Settings.load(model=model, device=device))
        self._embedder, self._threshold = embedder, threshold

    @property
    def fingerprint(self) -> str:
        """Names the models and the scoring version. Equal fingerprints give equal results."""
        cosine = f"+{self._embedder.fingerprint}@{self._threshold:g}" if self._embedder else ""
        return f"{self.scorer.fingerprint}{cosine}.c{SCORING_VERSION}"

    def check(self, samples: Sequence[str], question: str | None = None, answer: str | None = None) -> Consistency:
        """Cluster the samples, and give the risk of `answer`, which is by default the first of them."""
        return self.check_set(SampleSet.parse({"samples": samples, "question": question, "answer": answer}))

    def check_set(self, given: SampleSet, *, unanswered: int = 0) -> Consistency:
        """As `check`, for samples that are already parsed. `unanswered` counts further replies that gave no sample."""
        samples = {
            place: sample for place, sample in enumerate(read_samples(given.samples, given.question)) if sample.wording
        }
        entailment = Entailment(self.scorer, given.question)
        likeness = Cosine(self._embedder, self._threshold) if self._embedder else entailment
        labels = dict(zip(samples, cluster_samples(list(samples.values()), likeness), strict=True))
        clusters = [
            _cluster({place: samples[place] for place in samples if labels[place] == label}, len(samples))
            for label in sorted(set(labels.values()))
        ]

        risk, claims = _risk(given, samples, labels, entailment.stances)

        unread = sum(not likeness.reads(sample.language) for sample in samples.values())
        replies = len(given.samples) + unanswered
        verdict = _verdict(clusters, unread, replies)
        return Consistency(
            id=given.id,
            verdict=verdict,
            entropy=round(entropy(labels.values()), 4),
            risk=risk,
            clusters=tuple(clusters),
            claims=tuple(claims),
            refusal=bool(clusters) and clusters[0].refusal,
            empty=len(given.samples) - len(samples),
            summary=_summary(verdict, clusters, replies),
            checker=self.fingerprint,
        )


def _risk(
    given: SampleSet, samples: dict[int, Sample], labels: dict[int, int], stances: Stances
) -> tuple[float, list[ClaimRisk]]:
    """`samples` and their clusters' `labels` are by position, without the blank ones."""
    if given.answer is None:
        answer = read_sample(next(iter(given.samples), ""), given.question)
        others = [sample for place, sample in samples.items() if place != 0]
    else:
        answer, others = read_sample(given.answer, given.question), list(samples.values())
    own_clusters = {
        labels[place]
        for place, sample in samples.items()
        if sample.wording == answer.wording or (sample.refuses and answer.refuses)
    }
    alike = {sample.wording for place, sample in samples.items() if labels[place] in own_clusters}
    return answer_risk(answer, others, stances, alike)


def _cluster(members: dict[int, Sample], total: int) -> Cluster:
    counts = Counter(sample.text for sample in members.values())
    return Cluster(
        text=min(counts, key=lambda text: (-counts[text], len(text), text)),
        size=len(members),
        share=round(len(members) / total, 4),
        members=tuple(members),
        refusal=next(iter(members.values())).refuses,
    )


def _verdict(clusters: list[Cluster], unread: int, replies: int) -> Stability:
    total = sum(cluster.size for cluster in clusters)
    if total < FEWEST_SAMPLES:
        return Stability.TOO_FEW_SAMPLES
    largest = clusters[0].size
    if largest / total >= _STABLE_SHARE:
        # The replies that gave no answer might have said anything.
        return Stability.STABLE if total / replies >= _FEWEST_ANSWERED else Stability.TOO_FEW_SAMPLES
    # The samples that could not be read might all mean what the largest cluster does.
    if (largest + unread) / total >= _STABLE_SHARE:
        return Stability.UNCHECKED
    return Stability.MIXED if largest / total >= _MIXED_SHARE else Stability.SCATTERED


def _summary(verdict: Stability, clusters: list[Cluster], replies: int) -> str:
    total = sum(cluster.size for cluster in clusters)
    if total < FEWEST_SAMPLES:
        return f"It takes {FEWEST_SAMPLES} answers to tell, and there {'is' if total == 1 else 'are'} {total}."
    if verdict is Stability.TOO_FEW_SAMPLES:
        return f"Only {total} of {replies} replies were answers, which is too few to call them stable."
    if verdict is Stability.UNCHECKED:
        return "The samples differ in wording and the model reads only English, so their meanings were not compared."
    share = f"{clusters[0].size} of {total} samples"
    if verdict is not Stability.STABLE:
        commonest = "The commonest is a refusal, in" if clusters[0].refusal else "The commonest is in"
        return f"The samples have {len(clusters)} meanings. {commonest} {share}."
    if clusters[0].refusal:
        return f"A stable refusal: {share} decline to answer."
    return f"{share} mean the same. Stable does not mean true: a model can be wrong every time."
