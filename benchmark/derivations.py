"""How many right values get a derivation, and how many wrong ones get one by chance. No model is run.

A value counts as unstated when the evidence has it nowhere. Each faithful answer is also read with one value made
wrong: nudged (a slip in the working), or invented (drawn afresh at the same size and precision, or as a whole amount).
A wrong value that the evidence happens to state is left out.
"""

import argparse
import random
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmark.labelled import Row, read_rows
from upheld.domain.case import Case
from upheld.verification.checks import Check, read_case
from upheld.verification.values import Value

_NUMBER = re.compile(r"\d[\d,]*\d(?:\.\d+)?|\d(?:\.\d+)?")
_QUOTATION = re.compile(r"-?[\d,.]+ = -?[\d,.]+ ?[a-z]*")
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_WEEKDAY = re.compile("|".join(_DAYS))
_CALENDAR = ("date", "clock", "duration", "weekday")
_COLUMNS = ("derived", "nudged", "invented", "whole amounts", "calendar")


def faithful_answers(rows: list[Row]) -> Iterator[Row]:
    """The faithful rows. An unlabelled transcript gives one for each reply that has a number."""
    for row in rows:
        if "hallucinated" in row:
            yield from [] if row["hallucinated"] else [row]
            continue
        for end, message in enumerate(row["messages"], 1):
            if message["role"] == "assistant" and re.search(r"[$€£%]", message.get("content") or ""):
                yield {"id": row["id"], "messages": [*row["messages"][: end - 1], message | {"tool_calls": None}]}


def with_answer(row: Row, answer: str) -> Row:
    if "answer" in row:
        return row | {"answer": answer}
    return row | {"messages": [*row["messages"][:-1], {"role": "assistant", "content": answer}]}


def checks_of(row: Row) -> list[Check]:
    return [item for item in read_case(Case.parse(row)) if isinstance(item, Check)]


def is_unstated(value: Value, check: Check) -> bool:
    return value.dimension != "literal" and not any(key in check.index for key in value.keys)


def is_derived(value: Value, check: Check) -> bool:
    return any(finding.holds and value in finding.values for finding in check.findings)


def is_quoted(value: Value, check: Check) -> bool:
    """Whether it is a table's figure with its scale word, which the evidence states and nothing calculates."""
    return any(value in finding.values and _QUOTATION.fullmatch(finding.working) for finding in check.findings)


def wrong_spelling(written: str, dimension: str, how: str, draw: random.Random) -> str | None:
    """Another value in the same form, or None for one that is spelled in words."""
    if dimension == "weekday":
        return draw.choice([day for day in _DAYS if day != written])
    if not (digits := _NUMBER.search(written)):
        return None
    number, decimals = float(digits[0].replace(",", "")), len(digits[0].partition(".")[2])
    if dimension in ("date", "clock"):
        wrong: float = draw.randint(1, 28 if dimension == "date" else 12)
    elif how == "nudged":
        places = [10.0**power for power in range(-decimals, 4) if 10.0**power <= max(number / 4, 10.0**-decimals)]
        wrong = number + draw.choice(places) * draw.choice([-2, -1, 1, 2, 3])
    else:
        wrong = round(number * 2 ** draw.uniform(-1, 1), 0 if how == "whole amounts" else decimals)
    spelled = f"{wrong:{',' if ',' in digits[0] else ''}.{decimals}f}"
    is_wrong = wrong > 0 and abs(wrong - number) >= (1 if how == "whole amounts" else 0.9 * 10.0**-decimals)
    return written[: digits.start()] + spelled + written[digits.end() :] if is_wrong else None


def derived_by_chance(row: Row, check: Check, written: str, wrong: str) -> bool | None:
    """Whether the claim gets a derivation for `wrong`, put in place of `written`. None if that is no fair trial."""
    piece, answer = check.piece, Case.parse(row).answer
    if piece.text.count(written) != 1 or wrong in answer:
        return None
    changed = with_answer(row, answer[: piece.start] + piece.text.replace(written, wrong))
    for again in checks_of(changed)[-1:]:
        if wrong in _DAYS:
            return any(finding.holds and wrong in finding.sentence for finding in again.findings)
        for value in again.values:
            if again.piece.statement[value.start : value.end] == wrong and is_unstated(value, again):
                return None if is_quoted(value, again) else is_derived(value, again)
    return None


def trials(row: Row, checks: list[Check], draw: random.Random) -> Iterator[tuple[str, bool]]:
    """For each way of being wrong, one value of the answer. Those that were worked out are the likeliest to slip."""
    places = [
        (check, check.piece.statement[value.start : value.end], value.dimension, is_unstated(value, check))
        for check in checks
        for value in check.values
        if value.dimension != "literal"
    ]
    places += [(c, day, "weekday", True) for c in checks for day in _WEEKDAY.findall(c.piece.statement)]
    for how in _COLUMNS[1:]:
        fitting = [place for place in places if (place[2] in _CALENDAR) == (how == "calendar")]
        fitting = [place for place in fitting if how != "whole amounts" or re.match("-?[$€£]", place[1])]
        if fitting:
            check, written, dimension, _ = draw.choice([place for place in fitting if place[3]] or fitting)
            wrong = wrong_spelling(written, dimension, how, draw)
            if wrong and (outcome := derived_by_chance(row, check, written, wrong)) is not None:
                yield how, outcome


def measure(rows: list[Row]) -> str:
    draw = random.Random(0)
    tried, derived = Counter[str](), Counter[str]()
    for row in faithful_answers(rows):
        checks = checks_of(row)
        right = [("derived", is_derived(v, check)) for check in checks for v in check.values if is_unstated(v, check)]
        for column, outcome in [*right, *trials(row, checks, draw)]:
            tried[column] += 1
            derived[column] += outcome
    shares = (f"{derived[c] / tried[c]:.1%} of {tried[c]}" if tried[c] else "-" for c in _COLUMNS)
    return "".join(f"{share:>16}" for share in shares)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="labelled rows or transcripts, as gzipped JSON Lines")
    files = parser.parse_args().files
    print(f"{'':16}{'right values':>16}{'wrong values that were derived by chance':>64}")
    print(f"{'':16}" + "".join(f"{column:>16}" for column in _COLUMNS))
    for path in files:
        print(f"{path.name.partition('.')[0]:16}{measure(read_rows(path))}", flush=True)


if __name__ == "__main__":
    main()
