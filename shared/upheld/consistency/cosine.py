"""Tells whether two samples mean the same by the cosine of their embeddings."""

from collections.abc import Sequence
from dataclasses import dataclass

from upheld.consistency.samples import Sample
from upheld.consistency.stances import values_clash
from upheld.inference.embeddings import Embedder, LocalEmbedder, Vectors, unit_rows
from upheld.providers import Provider
from upheld.verification.english.words import words
from upheld.verification.languages import Language


class Cosine:
    """A `Likeness`. Embeddings hardly see a changed number or a "not", so those keep samples apart by rule."""

    def __init__(self, embedder: Embedder, threshold: float) -> None:
        self._embedder, self._threshold = embedder, threshold
        self._vectors: dict[str, Vectors] = {}
        self._english_only = embedder.fingerprint == LocalEmbedder.fingerprint

    def reads(self, language: Language) -> bool:
        return language.is_english or not self._english_only

    def alike(self, sample: Sample, others: Sequence[Sample]) -> list[bool]:
        if others and (fresh := [one.text for one in (sample, *others) if one.text not in self._vectors]):
            self._vectors |= zip(fresh, self._embedder.embed(fresh), strict=True)
        return [
            self._tells_apart(sample)
            and self._tells_apart(other)
            and float(self._vectors[sample.text] @ self._vectors[other.text]) >= self._threshold
            and not values_clash(sample.values, other.values)
            and sample.language.negates(sample.gist) == other.language.negates(other.gist)
            for other in others
        ]

    def _tells_apart(self, sample: Sample) -> bool:
        """The local model takes any two emoji, or words of a script that it lacks, for the same."""
        return not self._english_only or (sample.language.is_english and bool(words(sample.gist)))


@dataclass(frozen=True, slots=True)
class ConnectionEmbedder:
    """An `Embedder` for a connection whose model is an embedding model."""

    provider: Provider
    timeout: float | None = None

    @property
    def fingerprint(self) -> str:
        return self.provider.connection.model

    def embed(self, texts: Sequence[str]) -> Vectors:
        return unit_rows(self.provider.embed(texts, timeout=self.timeout))
