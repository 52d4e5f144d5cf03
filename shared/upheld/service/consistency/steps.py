"""The steps that check one question, from samples that were sent or that they request from a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sqlalchemy.orm import Session

from upheld.consistency import questions
from upheld.consistency.questions import Question
from upheld.consistency.results import SampleSet
from upheld.drift.questions import batch_replies, plan_question
from upheld.errors import ModelError
from upheld.ledger import records
from upheld.queue.pools import Pool
from upheld.queue.slices import TimeSlice, in_slices
from upheld.queue.steps import LONG_STEP_SECONDS, Done, Failed, Kind, Next, Step, StepOutcome, Work
from upheld.queue.tables import Job
from upheld.service.connections import service as connections
from upheld.service.sampling import steps as sampling

if TYPE_CHECKING:
    from upheld.consistency.checker import ConsistencyChecker
    from upheld.inference.embeddings import Vectors


def _begin(work: Work, time_slice: TimeSlice) -> StepOutcome:
    question = Question.model_validate(work.job.request)
    with work.runtime.transaction() as db:
        trials = sampling.inherited(db, work.job)
    paraphrases = []
    if question.cross_exam and not trials:
        try:
            paraphrases = questions.paraphrase(
                question.question, connections.SlicedChat(time_slice, question.connections[-1])
            )
        except ModelError as error:
            return Failed("no_paraphrases", str(error))
    return sampling.collect(work.job, trials or plan_question(question, paraphrases).trials, then=ASSESS)


def _samples(db: Session, job: Job) -> list[str]:
    if job.kind == CONSISTENCY.name:
        return list(job.request["samples"])
    return [text for trial in sampling.load(db, job.id) for text in trial.answers]


def _embed(batch: Sequence[Work]) -> list[StepOutcome]:
    [work] = batch
    with work.runtime.transaction() as db:
        texts = [text for text in dict.fromkeys(_samples(db, work.job)) if text.strip()]
    provider = connections.provider(work, work.job.request["embeddings"])
    try:
        vectors = dict(zip(texts, provider.embed(texts, timeout=work.seconds_left), strict=True))
    except ModelError as error:
        return [Failed("no_embeddings", str(error))]
    return [Next(ASSESS, {"embedded": {"fingerprint": provider.connection.model, "vectors": vectors}})]


@dataclass(frozen=True, slots=True)
class _Embedded:
    """An `Embedder` of vectors that a provider worker got, since an inference worker need hold no key."""

    fingerprint: str
    vectors: dict[str, list[float]]

    def embed(self, texts: Sequence[str]) -> "Vectors":
        from upheld.inference.embeddings import unit_rows

        return unit_rows([self.vectors[text] for text in texts])


def _checker(work: Work, time_slice: TimeSlice) -> "ConsistencyChecker":
    from upheld.consistency.checker import ConsistencyChecker  # Here, so that only inference workers load ONNX Runtime.
    from upheld.inference.embeddings import Embedder, load_embedder

    embedder: Embedder | None = None
    if embedded := work.task.input.get("embedded"):
        embedder = _Embedded(**embedded)
    elif work.job.request["method"] == "cosine":
        embedder = time_slice.embedder(load_embedder())
    return ConsistencyChecker(scorer=time_slice.scorer(), embedder=embedder, threshold=work.job.request["threshold"])


def _assess(work: Work, time_slice: TimeSlice) -> StepOutcome:
    job = work.job
    if job.request["embeddings"] and "embedded" not in work.task.input:
        return Next(EMBED)
    if job.kind == CONSISTENCY.name:
        result = _checker(work, time_slice).check_set(SampleSet.parse(job.request))
    else:
        with work.runtime.transaction() as db:
            trials = sampling.load(db, job.id)
        if failed := sampling.silence(trials):
            return failed
        result = questions.conclude(
            Question.model_validate(job.request), batch_replies(trials), _checker(work, time_slice)
        )
    fields = result.to_dict()
    record = {name: fields[name] for name in ("verdict", "entropy", "risk", "checker")}
    record |= {"clusters": [found.size for found in result.clusters], "result": records.digest(job.digest_key, fields)}
    return Done(fields, record, risk=result.risk)


BEGIN = Step("begin_question", Pool.PROVIDERS, in_slices(_begin), timeout=LONG_STEP_SECONDS)
EMBED = Step("embed_samples", Pool.PROVIDERS, _embed)
ASSESS = Step("check_consistency", Pool.INFERENCE, in_slices(_assess), timeout=LONG_STEP_SECONDS)
CONSISTENCY = Kind("consistency", ASSESS)
QUESTION = Kind("question", BEGIN)
