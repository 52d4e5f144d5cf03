"""The report of a run: assembled from the cases' results, saved as JSON and read again as a baseline."""

import tempfile
import weakref
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import count, islice
from pathlib import Path
from typing import IO, Any, Literal, Self

import orjson
from pydantic import BaseModel, TypeAdapter, ValidationError, model_validator

from upheld.datasets.json_rows import json_rows
from upheld.datasets.lines import Lines, RowError
from upheld.errors import InputError, describe
from upheld.evaluation.evaluator import Setup
from upheld.evaluation.example import digest
from upheld.evaluation.gates import GateOutcome, GateResult, Gates, on_case
from upheld.evaluation.metrics import CaseResult
from upheld.evaluation.tally import Summary, Tally

_IN_MEMORY = 16 << 20
_LINES_PER_CHUNK = 200


class Fingerprints(BaseModel):
    """Two reports can be compared when these are equal."""

    questions: str
    judge: str
    settings: str


class ReportOverview(Summary):
    """All of a report but its cases."""

    format: Literal["upheld.evaluation"]
    version: Literal[1]
    outcome: GateOutcome
    """The worst of the gates. With no gates, it is unmeasured if a case met an error or nothing had a value."""
    failed: int
    errored: int
    gates: list[GateResult]
    tags: dict[str, Summary]
    setup: Setup
    fingerprints: Fingerprints

    @model_validator(mode="after")
    def _has_every_metric(self) -> Self:
        summaries: list[Summary] = [self, *self.tags.values()]
        for summary in summaries:
            if not summary.metrics.keys() == summary.counts.keys() == set(self.setup.metrics):
                raise ValueError("its metrics are not those of its setup")
        return self


class Cases(ABC):
    """Results in the dataset's order, which can be read many times."""

    @abstractmethod
    def lines(self) -> Iterator[bytes]:
        """Each result as a line of JSON."""

    def __iter__(self) -> Iterator[CaseResult]:
        return map(orjson.loads, self.lines())


class CaseLog(Cases):
    """Results in order, which move to a temporary file once they are many."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY, buffering=1 << 20)  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def append(self, case: CaseResult) -> None:
        self._file.write(orjson.dumps(case, option=orjson.OPT_APPEND_NEWLINE))

    def lines(self) -> Iterator[bytes]:
        """Call it only once all are appended."""
        position = 0
        while self._file.seek(position) == position and (lines := self._file.readlines(1 << 20)):
            position = self._file.tell()
            yield from lines


def named(case: CaseResult, position: int) -> CaseResult:
    """A case with no id is named for its position, as in `#3`."""
    return {**case, "id": f"#{position}"} if case["id"] is None else case


class Report:
    """The means, the gates and each case's result."""

    def __init__(self, overview: ReportOverview, cases: Cases) -> None:
        self.overview = overview
        self.cases = cases

    @property
    def metrics(self) -> dict[str, float | None]:
        """Each mean. None where no case has a value."""
        return self.overview.metrics

    @classmethod
    def assemble(cls, setup: Setup, results: Iterable[CaseResult], gates: Gates | None = None) -> Self:
        """Make the report from results in the dataset's order, fresh or read back from JSON, in one pass."""
        gates = gates or Gates()
        cases, overall, by_tag = CaseLog(), Tally(setup.metrics), dict[str, Tally]()
        required = {case_id: on_case(case_id, None) for case_id in gates.must_pass}
        seen: Counter[bool | str | None] = Counter()
        # A sum, so that the order of the rows does not matter.
        questions = 0
        for case in map(named, results, count(1)):
            cases.append(case)
            overall.add(case)
            for tag in case["tags"]:
                if tag not in by_tag:
                    by_tag[tag] = Tally(setup.metrics)
                by_tag[tag].add(case)
            if case["must_pass"] or case["id"] in required:
                case_id = str(case["id"])
                required[case_id] = on_case(case_id, case)
            seen["error" if case["error"] else case["passed"]] += 1
            questions += int(case["key"], 16)
        summary = overall.summary()
        checked = [*gates.on_means(summary), *required.values()]
        outcome = GateOutcome.worst(gate.outcome for gate in checked)
        if not checked and (seen["error"] or not any(summary.counts.values())):
            outcome = GateOutcome.UNMEASURED
        overview = ReportOverview(
            **dict(summary),
            format="upheld.evaluation",
            version=1,
            outcome=outcome,
            failed=seen[False],
            errored=seen["error"],
            gates=checked,
            tags={tag: by_tag[tag].summary() for tag in sorted(by_tag)},
            setup=setup,
            fingerprints=Fingerprints(
                questions=digest(str(questions)),
                judge=setup.judge,
                settings=digest(setup.model_dump(exclude={"judge"})),
            ),
        )
        return cls(overview, cases)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a saved report, gzipped or not. Anything else raises an InputError."""
        fields: dict[str, Any] = {}
        cases, adapter, total = CaseLog(), TypeAdapter(CaseResult), 0
        try:
            with Path(path).open("rb") as stream:
                for _, row in json_rows(Lines(stream), fields):
                    _refuse_other_versions(path, fields)
                    cases.append(adapter.validate_python(row))
                    total += 1
            _refuse_other_versions(path, fields)
            overview = ReportOverview.model_validate_json(orjson.dumps(fields))
        except OSError as error:
            raise InputError(f"{path}: {error.strerror or 'it cannot be read twice'}.") from None
        except RowError as error:
            raise InputError(f"{path}:{error.line}: {error}") from None
        except orjson.JSONEncodeError as error:
            raise InputError(f"{path} is damaged: {error}.") from None
        except ValidationError as error:
            # The fields of a report mean nothing to someone who gave another kind of file.
            cause = f": {describe(error)}" if "format" in fields else "."
            raise InputError(f"{path} is not a report of `upheld evaluate --output`{cause}") from None
        if total != overview.total:
            raise InputError(f"{path} holds {total:,} of its {overview.total:,} cases.")
        return cls(overview, cases)

    def chunks(self) -> Iterator[bytes]:
        """The report as JSON, with each case on a line of its own so that a committed baseline makes small diffs."""
        yield self.overview.model_dump_json(indent=2).removesuffix("\n}").encode() + b',\n  "cases": ['
        separator, lines = b"\n", self.cases.lines()
        while some := b",".join(islice(lines, _LINES_PER_CHUNK)):
            yield separator + some[:-1].replace(b"\n,", b",\n")
            separator = b",\n"
        yield b"\n  ]\n}\n"

    def write(self, file: IO[bytes]) -> None:
        file.writelines(self.chunks())

    def save(self, path: str | Path) -> None:
        with Path(path).open("wb") as file:
            self.write(file)

    def assert_passed(self) -> None:
        """For a test: raise an AssertionError that shows the gates and the worst cases, unless the run passed."""
        __tracebackhide__ = True
        if self.overview.outcome is not GateOutcome.PASSED:
            from upheld.evaluation.sheets import report_sheet

            raise AssertionError(report_sheet(self).text())


def _refuse_other_versions(path: str | Path, fields: dict[str, Any]) -> None:
    if fields.get("format") == "upheld.evaluation" and fields.get("version", 1) != 1:
        raise InputError(f"{path} is in another version of the report format than 1. Evaluate it again.")
