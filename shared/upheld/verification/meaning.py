"""Finds the sentences that say what a claim says, where the two need have no word in common."""

from collections.abc import Sequence
from functools import cache
from itertools import chain

import numpy as np

from upheld.inference.embeddings import Vectors
from upheld.inference.meanings import load_meanings
from upheld.interruptions import checkpoint
from upheld.verification.answer.context import Context
from upheld.verification.languages import Language, size

_SHORTLIST = 40
"""Sentences of each language that the encoder reads for one claim, however long the sources are."""
_CHANCE_LIKENESS = 0.2
"""Unrelated tokens have cosines of up to this."""
_REACH = 3
"""Sentences on either side of one, which tell what it is about."""
_NEARBY, _OF_TOKENS = 0.4, 0.5
"""The worth of a token that is only near a sentence, and of all the tokens against the encoder's cosine."""
_OF_QUESTION, _OF_EARLIER = 0.5, 0.25
"""The worth of the question and of earlier text that a claim leans on, where the claim's own is 1."""
_FRAGMENT = 12
"""Below this size a claim, such as "Yes", says too little by itself, and its context leads the search."""
_LONGEST_CONTEXT = 300


class Sentences:
    """The sentences of some evidence, in order, as tokens. Safe to share between threads."""

    def __init__(self, texts: Sequence[str], languages: Sequence[Language]) -> None:
        self.texts, self._model = texts, load_meanings()
        self.languages = np.array([language.code for language in languages])
        tokens = [self._tokens_of(text) for text in texts]
        distinct, self._places = np.unique(np.fromiter(chain.from_iterable(tokens), np.int32), return_inverse=True)
        self._vectors = self._model.of_tokens(distinct)
        lengths = np.array([len(each) for each in tokens], np.int64)
        self._starts = lengths.cumsum() - lengths
        self._damping = 1 + np.array([size(text) for text in texts]) / 600

    def overlap(self, text: str) -> np.ndarray:
        """For each sentence, how much of a text's tokens, or of their translations, it and its neighbours have."""
        total = np.zeros(len(self.texts))
        for cosines in self._model.of_tokens(self._model.tokens(text)) @ self._vectors.T:
            likeness = np.sqrt(np.maximum(cosines - _CHANCE_LIKENESS, 0))
            found = np.maximum.reduceat(likeness[self._places], self._starts)
            if found.any():
                rarity = np.log1p(len(found) * found.max() / found.sum())
                total += rarity * (found / self._damping + _NEARBY * _best_nearby(found))
        return total

    def _tokens_of(self, text: str) -> list[int]:
        checkpoint()
        return self._model.tokens(text) or [0]


class MeaningSearch:
    """Searches for the claims of one answer. It remembers what the encoder has read."""

    def __init__(self) -> None:
        self._vector = cache(_vector_of)

    def closest(
        self, sentences: Sentences, statement: str, context: Context, among: Sequence[int] | None = None
    ) -> dict[int, float]:
        """Some of the sentences by their positions, the closest first, each with a score of up to about 1.5."""
        numbers = np.arange(len(sentences.texts)) if among is None else np.array(among, np.int64)
        if not len(numbers):
            return {}
        texts, weights = zip(*_weighted(statement, context), strict=True)
        overlap = np.average([sentences.overlap(text)[numbers] for text in texts], axis=0, weights=weights)
        best = _shortlist(overlap, sentences.languages[numbers])
        sought = np.average([self._vector(text) for text in texts], axis=0, weights=weights)
        cosines = np.array([self._vector(sentences.texts[number]) for number in numbers[best]]) @ sought
        scores = cosines + _OF_TOKENS * overlap[best] / (overlap.max() or 1)
        return {int(numbers[best[rank]]): float(scores[rank]) for rank in np.argsort(-scores, kind="stable")}


def _shortlist(overlap: np.ndarray, languages: np.ndarray) -> np.ndarray:
    """The best of each language, since the claim's own always has more of its tokens."""
    ranked = np.argsort(-overlap, kind="stable")
    return np.concatenate([ranked[languages[ranked] == code][:_SHORTLIST] for code in np.unique(languages)])


def _weighted(statement: str, context: Context) -> list[tuple[str, float]]:
    """The texts that a claim is searched by, each with its worth."""
    around = [(context.question, _OF_QUESTION), (context.earlier, _OF_EARLIER)]
    own = min(1, size(statement) / _FRAGMENT) ** 2
    return [(statement, own), *((text[-_LONGEST_CONTEXT:], worth) for text, worth in around if text)]


def _vector_of(text: str) -> Vectors:
    checkpoint()
    return load_meanings().of_sentence(text)


def _best_nearby(found: np.ndarray) -> np.ndarray:
    best = found.copy()
    for step in range(1, _REACH + 1):
        np.maximum(best[step:], found[:-step], out=best[step:])
        np.maximum(best[:-step], found[step:], out=best[:-step])
    return best
