"""A judge that compares meanings by the cosine of their embeddings."""

from collections.abc import Sequence

from upheld.domain.case import Case
from upheld.domain.result import Label
from upheld.evaluation.judges.negation import flips_a_source
from upheld.evaluation.judges.protocol import Verdict
from upheld.evaluation.overlap import NOT, SourceTerms, has_number, source_terms, term_set
from upheld.inference.embeddings import Embedder
from upheld.verification.answer.claims import Shape, split_claims
from upheld.verification.english.smalltalk import asserts_nothing
from upheld.verification.languages import detect
from upheld.verification.reading.sources import read_passages

_SUPPORTED_FROM = 0.5


class EmbeddingsJudge:
    """Good at relevance and rough at support: a claim passes if a sentence of the sources lies close to it.

    Embeddings hardly notice a changed number or a "not", so those are checked on the words.
    """

    cacheable = True
    concurrency = 1

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self.fingerprint = f"embeddings:{embedder.fingerprint}.v2"

    def verify(self, case: Case) -> list[Verdict]:
        pieces = split_claims(case.answer, [source.id for source in case.sources])
        claims = [
            piece for piece in pieces if piece.shape is not Shape.HEADING and not asserts_nothing(piece.statement)
        ]
        passages = [(name, passage.text) for name, text in case.trusted_texts() for passage in read_passages(text)]
        verdicts = {piece.start: Verdict(piece.start, piece.end, Label.SKIPPED) for piece in pieces}
        if not claims or not passages:
            verdicts |= {c.start: Verdict(c.start, c.end, Label.UNSUPPORTED, "there is no source") for c in claims}
            return list(verdicts.values())
        vectors = self._embedder.embed([claim.statement for claim in claims] + [text for _, text in passages])
        sources = source_terms(case)
        for claim, cosines in zip(claims, vectors[: len(claims)] @ vectors[len(claims) :].T, strict=True):
            nearest = passages[cosines.argmax()]
            label, reason = _judge(claim.statement, nearest[1], cosines.max(), sources)
            verdicts[claim.start] = Verdict(claim.start, claim.end, label, reason, (nearest,))
        return list(verdicts.values())

    def relevance(self, question: str, texts: Sequence[str]) -> list[float]:
        vectors = self._embedder.embed([question, *texts])
        return [round(float(cosine), 4) for cosine in (vectors[1:] @ vectors[0]).clip(0, 1)]


def _judge(statement: str, nearest: str, cosine: float, sources: SourceTerms) -> tuple[Label, str]:
    said = term_set(statement, sources.language)
    if not detect(statement, detect(nearest)).is_english:
        return Label.UNCHECKED, "the model does not read this language"
    if cosine < _SUPPORTED_FROM:
        return Label.UNSUPPORTED, "no sentence of the sources is close to it"
    if has_number(said - sources.pooled):
        return Label.UNSUPPORTED, "a number is in no source"
    if flips_a_source(said - {NOT}, NOT in said, sources):
        return Label.CONTRADICTED, "it differs from the source by a negation"
    return Label.SUPPORTED, ""
