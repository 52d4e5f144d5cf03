"""Tells a sample's reasoning from its answer, as providers' replies and verified answers are told apart."""

from upheld.providers.replies import without_reasoning
from upheld.verification.answer.claims import Piece, Shape, split_claims


def split_sample(text: str) -> tuple[list[Piece], str]:
    """The pieces of a sample, and its text without the reasoning.

    A sample is a whole reply, so unlike in verification, reasoning that is never closed leaves no answer.
    """
    answer = without_reasoning(text)
    answer_start = max(text.rfind(answer), 0)
    leading = text[:answer_start].strip()
    if not leading:
        pieces = split_claims(text)
    else:
        start = text.index(leading)
        reasoning = Piece(text=leading, start=start, end=start + len(leading), shape=Shape.REASONING)
        # Blanks stand in for the reasoning, so that the offsets fit the text.
        pieces = [reasoning, *split_claims("\n" * answer_start + text[answer_start:])]
    return pieces, _outside_reasoning(text, pieces)


def _outside_reasoning(text: str, pieces: list[Piece]) -> str:
    kept, position = [], 0
    for piece in pieces:
        if piece.shape is Shape.REASONING:
            kept.append(text[position : piece.start])
            position = piece.end
    return "".join([*kept, text[position:]]).strip() if kept else text
