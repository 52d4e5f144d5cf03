"""Makes training pairs by passing labelled answers through the product's own claim splitting and evidence search."""

import argparse
import json
import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from benchmark.labelled import Row, overlaps, read_rows
from training import conversations, corpus, drills, edits, languages, siblings, transcripts
from training.listings import listings
from training.overviews import overview
from upheld import Case
from upheld.verification.checks import Check, read_case
from upheld.verification.english.words import related, terms
from upheld.verification.languages.scripts import runs
from upheld.verification.sentences import sentences

CLASSES = ("contradicted", "supported", "unsupported", "skipped")
"""In the order of the model's outputs."""
CORPUS = Path(__file__).parent / "corpus"
_LEADING = ("{}, right?", "Is it true that {}?", "I was told {}. Can you confirm?", "{}?", "{}. Why is that?", "So {}.")
_REPORTED = re.compile(r"^(?!Overall).*\b(?:customer|reviewer|guest|diner|patron|visitor)s?\b", re.I)


def labelled(row: Row) -> Iterator[Row]:
    """A pair for each claim of a row that reaches the model, with the classes that would be right for it."""
    checks = [item for item in read_case(Case.parse(row)) if isinstance(item, Check)]
    if row["spans"] is None and row["hallucinated"] and len(checks) > 1:
        return  # Nothing says which claim is the faulty one.
    for check in checks:
        piece = check.piece
        spans = [span for span in row["spans"] or () if overlaps([span], piece.start, piece.end)]
        if spans or (row["spans"] is None and row["hallucinated"]):
            named = {_label(span) for span in spans} or {row.get("label")}
            classes = ["contradicted"] if "contradicted" in named else ["unsupported"]
            classes = ["contradicted", "unsupported"] if None in named else classes
        elif all(overlaps(row.get("some_idle"), word.start, word.end) for word in piece.words):
            classes = ["skipped"]
        elif "idle" not in row:
            classes = ["supported"] if row["spans"] is None else ["supported", "skipped"]
        else:
            idle = all(overlaps(row["idle"], word.start, word.end) for word in piece.words)
            classes = ["skipped"] if idle else ["supported"]
        faults = None if row["spans"] is None else [int(overlaps(spans, w.start, w.end)) for w in piece.words]
        texts = dict(zip(("premise", "hypothesis", "context"), check.pair(check.selections[0]).texts, strict=True))
        yield texts | {"classes": classes, "faults": faults, "spans": len(spans), "check": check}


def _label(span: Row) -> str | None:
    """RAGTruth names its spans Conflict or Baseless Info. None where either label would be right."""
    if "type" in span:
        return "contradicted" if "Conflict" in span["type"] else "unsupported"
    return span.get("label")


def from_corpus(groups: list[corpus.Group], rng: random.Random) -> Iterator[Row]:
    """Each claim once faithful and, where it has slots, with one fault or two in turn."""
    for group in groups:
        for question, template in group.answers:
            rows = [corpus.draw(group, question, template, rate, rng) for rate in (0, 0.35, 0.35)]
            pairs = {pair["hypothesis"]: pair for row in reversed(rows) for pair in labelled(row)}
            yield from (pair for pair in pairs.values() if pair["spans"] <= 1 or rng.random() < 0.25)
            if rng.random() < 0.04:
                yield from _without_its_sources(rows[0], rng.choice([[], rng.choice(groups).sources]), group)


def _without_its_sources(row: Row, sources: list[str], group: corpus.Group) -> Iterator[Row]:
    if sources is not group.sources:
        for pair in labelled(row | {"sources": sources}):
            yield pair if pair["classes"] == ["skipped"] else pair | {"classes": ["unsupported"], "faults": None}


def from_yes_or_no(groups: list[corpus.Group], rng: random.Random) -> Iterator[Row]:
    """Replies that open with a yes or a no, each word as often true as false. Most of the corpus's yeses are faults."""
    by_opening: defaultdict[str, tuple[list[Row], list[Row]]] = defaultdict(lambda: ([], []))
    for pair in from_corpus([group for group in map(languages.only_yes_or_no, groups) if group.answers], rng):
        if pair["check"].piece.start == 0 and (words := runs(pair["hypothesis"].casefold())):
            by_opening[words[0]][bool(pair["spans"])].append(pair)
    for true, false in by_opening.values():
        # The rarer kind comes twice.
        each = min(max(len(true), len(false)), 2 * len(true), 2 * len(false))
        yield from (*(true * 2)[:each], *(false * 2)[:each])


def from_conversations(exchanges: list[conversations.Exchange], rng: random.Random) -> Iterator[Row]:
    """Each claim faithful, with a fault in its words, and in a setting that makes the same words false."""
    for exchange in exchanges:
        rows = [exchange.draw(rate, rng) for rate in (0, 0, 0.5, 0.5)]
        pairs = {pair["hypothesis"]: pair for row in reversed(rows) for pair in labelled(row)}
        yield from (pair for pair in pairs.values() if pair["spans"] <= 1 or rng.random() < 0.25)
        for number, twin in enumerate(exchange.draw_twins(rng)):
            if number == 0 or rng.random() < 0.5:
                yield from (pair for pair in labelled(twin) if pair["spans"])


def from_transcripts(real: list[Row], rng: random.Random) -> Iterator[Row]:
    """The claims of real agents, and of their twins."""
    marks = transcripts.read_marks(CORPUS / "transcripts")
    seen = set()
    for transcript in (transcript for transcript in real if transcript["id"] in marks):
        for row, twins in transcripts.replies(transcript, marks[transcript["id"]], rng):
            own = {pair["hypothesis"]: pair for pair in labelled(row)}
            yield from (pair for text, pair in own.items() if text not in seen or rng.random() < 0.2)
            seen.update(own)
            yield from (pair for twin in twins for pair in labelled(twin) if pair["spans"])


def from_listings(real: list[Row], exchanges: list[conversations.Exchange], rng: random.Random) -> Iterator[Row]:
    settings = [(row["group"], row["messages"][:-1]) for row in real]
    settings += [(exchange.group, exchange.setting.messages) for exchange in exchanges]
    for group, messages in rng.sample(settings, len(settings)):
        rows = listings(group, messages, rng)
        yield from {
            pair["hypothesis"]: pair
            for row in rows
            for pair in labelled(row)
            if pair["check"].piece.indent != 0 or pair["hypothesis"].endswith(".")
        }.values()


def from_siblings(rng: random.Random) -> Iterator[Row]:
    for group in siblings.groups(rng):
        for question, template in group.answers:
            drawn = (labelled(corpus.draw(group, question, template, rate, rng)) for rate in (0, 0.8))
            right, wrong = ({pair["hypothesis"]: pair for pair in pairs} for pairs in drawn)
            # Lead-ins and opening sentences are many, easy and always faithful.
            for text, pair in (right | wrong).items():
                if (text in right) != (text in wrong) or rng.random() < 0.3:
                    yield pair


def from_transplants(groups: list[corpus.Group], records: list[Row], rng: random.Random) -> Iterator[Row]:
    """What reviewers said of one business, claimed of another: the plausible invention that chat models make."""
    for group in (group for group in groups if group.name.startswith("records/")):
        other = rng.choice(records)["sources"][0]["text"]
        known = {near for term in terms(other) for near in (term, *related(term)[:4])}
        for pair in labelled(corpus.draw(group, *group.answers[0], 0, rng) | {"sources": [other]}):
            claim = pair["hypothesis"]
            if _REPORTED.search(claim) and claim[1:].islower() and len(set(terms(claim)) - known) >= 3:
                yield pair | {"classes": ["contradicted", "unsupported"], "faults": None}


def from_edits(groups: list[corpus.Group], articles: list[Row], rng: random.Random) -> Iterator[Row]:
    """Twins of articles' own sentences, and of the sentences of our summaries."""
    texts = [article["sources"][0]["text"] for article in articles]
    faithful = [(sentence, text) for text in texts for sentence in edits.extracts(text, rng)]
    for group in (group for group in groups if group.name.startswith("summaries/")):
        for question, template in group.answers:
            summary = corpus.draw(group, question, template, 0, rng)["answer"].splitlines()[-1]
            faithful += [(summary[a:b], group.sources[0]) for a, b in sentences(summary, 0, len(summary))]
    for sentence, article in rng.sample(faithful, len(faithful)):
        for row in edits.twins(sentence, article, rng):
            yield from labelled(row)


def from_records(records: list[Row], rng: random.Random) -> Iterator[Row]:
    for record in records * 3:
        text = record["sources"][0]["text"]
        row = corpus.draw(corpus.Group(record["id"], [text]), None, overview(json.loads(text), rng), 0.35, rng)
        yield from labelled(row)


def from_public(path: Path, rng: random.Random, keep_faithful: float = 1) -> Iterator[Row]:
    rows = read_rows(path)
    for row in rng.sample(rows, len(rows)):
        if path.name.startswith("vitaminc"):
            row |= {"answer": _untokenised(row["answer"]), "sources": [_untokenised(row["sources"][0]["text"])]}
        keep = keep_faithful if row["kind"] == "QA" else 1
        yield from (pair for pair in labelled(row) if "supported" not in pair["classes"] or rng.random() < keep)


def _untokenised(text: str) -> str:
    for token, mark in (("-LRB-", "("), ("-RRB-", ")"), ("-LSB-", "["), ("-RSB-", "]"), ("`` ", '"'), (" ''", '"')):
        text = text.replace(token, mark)
    return re.sub(r" (?=[.,;:!?%)\]]|'s\b|n't\b)|(?<=[($\[]) ", "", text)


def with_leading_question(pair: Row, rng: random.Random) -> Row:
    """Now and then the user has already said the claim, true or false. That must not count as evidence."""
    words = pair["hypothesis"].rstrip(".!").split()
    is_english = pair["check"].language.is_english
    if not is_english or "skipped" in pair["classes"] or not 4 <= len(words) <= 18 or rng.random() > 0.14:
        return pair
    said = " ".join(word for word in words if rng.random() > 0.08)
    return pair | {"context": f"{rng.choice(_LEADING).format(said)} {pair['context']}".strip()}


def corpus_groups(data: Path) -> list[corpus.Group]:
    stored = {row["id"]: row["sources"][0]["text"] for row in read_rows(data / "train/ragtruth_sources.jsonl.gz")}
    return list(corpus.read_groups(CORPUS, stored))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--take", nargs="+", required=True, metavar="SET=PAIRS")
    parser.add_argument("--corpus", nargs="+", metavar="NAME", help="only the files of the corpus whose names start so")
    arguments = parser.parse_args()
    rng, train = random.Random(arguments.seed), arguments.data / "train"
    groups = [group for group in corpus_groups(arguments.data) if not corpus.is_held_out(group.name)]

    def is_chosen(name: str) -> bool:
        return not arguments.corpus or name.startswith(tuple(arguments.corpus))

    chosen = [group for group in groups if is_chosen(group.name)]
    stored = read_rows(train / "ragtruth_sources.jsonl.gz")
    records, articles = ([row for row in stored if row["kind"] == kind] for kind in ("Data2txt", "Summary"))
    exchanges = [e for e in conversations.read_exchanges(CORPUS) if not corpus.is_held_out(e.group)]
    real = [row for row in read_rows(train / "transcripts.jsonl.gz") if not corpus.is_held_out(row["group"])]
    native = [group for group in languages.native_groups() if not corpus.is_held_out(group.name)]
    translated = list(languages.translated_groups(groups))
    foreign_exchanges = [e for e in languages.exchanges() if not corpus.is_held_out(e.group) and is_chosen(e.group)]
    languages.remember_meanings()
    sets: dict[str, Iterable[Row]] = {
        "corpus": from_corpus(rng.sample(chosen, len(chosen)), rng),
        "transplants": from_transplants(groups, records, rng),
        "edits": from_edits(groups, articles, rng),
        "conversations": from_conversations(rng.sample(exchanges, len(exchanges)), rng),
        "transcripts": from_transcripts(rng.sample(real, len(real)), rng),
        "listings": from_listings(real, exchanges, rng),
        "drills": (pair for row in drills.rows(rng) for pair in labelled(row)),
        "siblings": from_siblings(rng),
        "records": from_records(rng.sample(records, len(records)), rng),
        "ragtruth": from_public(train / "ragtruth.jsonl.gz", rng, keep_faithful=0.45),
        **{name: from_public(train / f"{name}.jsonl.gz", rng) for name in ("vitaminc", "fm2", "factcg")},
        "native": from_corpus(rng.sample(native, len(native)), rng),
        "translated": from_corpus(rng.sample(translated, len(translated)), rng),
        "foreign_conversations": from_conversations(rng.sample(foreign_exchanges, len(foreign_exchanges)), rng),
        "yes_or_no": from_yes_or_no(rng.sample(native, len(native)), rng),
    }
    with arguments.output.open("w") as output:
        for name, count in (take.split("=") for take in arguments.take):
            pairs = [
                with_leading_question(pair, rng) | {"set": name, "check": None}
                for pair in islice(sets[name], int(count))
            ]
            output.writelines(json.dumps(pair) + "\n" for pair in pairs)
            print(name, len(pairs), "pairs,", sum(pair["classes"][0] in CLASSES[::2] for pair in pairs), "faulty")


if __name__ == "__main__":
    main()
