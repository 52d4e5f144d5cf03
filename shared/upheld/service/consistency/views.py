"""What the API accepts and shows for consistency checks."""

from typing import Literal, Self

from pydantic import Field, model_validator

from upheld.consistency.questions import Question, QuestionReport
from upheld.consistency.results import DEFAULT_THRESHOLD, Consistency, SampleSet
from upheld.providers.connections import Name
from upheld.service.jobs.views import JobOptions, JobSummary


class Clustering(JobOptions):
    method: Literal["entailment", "cosine"] = "entailment"
    """How samples are found to mean the same."""
    embeddings: Name | None = None
    """For `cosine`, a connection to an embedding model. By default, the local one."""
    threshold: float = Field(default=DEFAULT_THRESHOLD, gt=0, le=1)
    """For `cosine`."""

    @model_validator(mode="after")
    def _embeddings_are_for_cosine(self) -> Self:
        if self.embeddings and self.method != "cosine":
            raise ValueError("embeddings: this needs the method cosine")
        return self


class SamplesBody(SampleSet, Clustering):
    """Samples that the caller already has."""


class QuestionBody(Question, Clustering):
    """A question to put to connections that the project was granted."""


class ConsistencyJob(JobSummary):
    result: QuestionReport | Consistency | None
    """Null unless the job is done. A job of the kind `question` has the longer form."""
    question: str | None
    samples: list[str] | None
    """As they were sent. Null for a job of the kind `question`, whose result has them."""
