"""Lists, for each common stem, the stems that are close in meaning, so that search survives a paraphrase."""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np

from benchmark.labelled import read_rows
from upheld.inference.embeddings import load_embedder
from upheld.verification.english.words import STOPWORDS, stem, words

STEMS = 9000
NEIGHBOURS = 14
LEAST_COSINE = 0.55


def common_words(data: Path, corpus: Path) -> dict[str, str]:
    """The commonest stems, each with its commonest spelling. Names are left out: one is no evidence for another."""
    texts = [s["text"] for row in read_rows(data / "train/ragtruth_sources.jsonl.gz") for s in row["sources"]]
    texts += [group for path in corpus.glob("*.txt") for group in path.read_text().split("\n# ")]
    counts = Counter(word for text in texts for word in set(words(" ".join(filter(str.islower, text.split())))))
    spellings: dict[str, str] = {}
    for word, _ in counts.most_common():
        if word.isascii() and word.isalpha() and len(word) > 2 and word not in STOPWORDS and len(spellings) < STEMS:
            spellings.setdefault(stem(word), word)
    return spellings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    spellings = common_words(arguments.data, arguments.corpus)
    stems, vectors = list(spellings), load_embedder().embed(list(spellings.values()))
    lines = []
    for own, cosines in enumerate(vectors @ vectors.T):
        nearest = [n for n in np.argsort(-cosines)[: NEIGHBOURS + 1] if n != own and cosines[n] >= LEAST_COSINE]
        lines += [" ".join(stems[n] for n in (own, *nearest))] if nearest else []
    arguments.output.write_text("\n".join(sorted(lines)) + "\n")


if __name__ == "__main__":
    main()
