"""Points at the words of a claim that are at fault."""

from collections.abc import Sequence
from itertools import accumulate, groupby

from upheld.domain.result import Fault
from upheld.verification.answer.claims import Piece
from upheld.verification.values import Value


def words_of(piece: Piece, values: Sequence[Value]) -> list[bool]:
    """For each word, whether it is part of one of these values."""
    ends = accumulate(len(word.text) + 1 for word in piece.words)
    return [
        any(value.start < end - 1 and end - 1 - len(word.text) < value.end for value in values)
        for word, end in zip(piece.words, ends, strict=True)
    ]


def words_like(piece: Piece, texts: Sequence[str]) -> list[bool]:
    """For each word, whether it holds one of these texts."""
    return [any(text in word.text for text in texts) for word in piece.words]


def spans(piece: Piece, at_fault: list[bool]) -> tuple[Fault, ...]:
    """The faulty words as spans of the answer. One word between two of them joins them, as in "2 to 3"."""
    joined = [bad or at_fault[max(n - 1, 0) : n + 2] == [True, False, True] for n, bad in enumerate(at_fault)]
    grouped = groupby(zip(piece.words, joined, strict=True), key=lambda marked: marked[1])
    runs = [[word for word, _ in run] for faulty, run in grouped if faulty]
    texts = [(run[0].start, piece.text[run[0].start - piece.start : run[-1].end - piece.start]) for run in runs]
    return tuple(
        Fault(start=start, end=start + size)
        for start, text in texts
        if (size := len(text.rstrip(".,;:!*。，、；：！،؛।")))
    )
