"""A report as JUnit XML, which CI systems show as tests."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple
from xml.etree import ElementTree

from upheld.evaluation.gates import GateOutcome
from upheld.evaluation.report import Report
from upheld.evaluation.sheets import entry_of
from upheld.rendering.printable import one_line, printable

_MARKS = {GateOutcome.FAILED: "failure", GateOutcome.UNMEASURED: "error", GateOutcome.PASSED: ""}


class _Test(NamedTuple):
    name: str
    mark: str
    """The element that says how it went. Empty for a pass."""
    message: str = ""
    detail: str = ""


def write_junit(report: Report, file: IO[bytes]) -> None:
    """Write one suite of the gates and one of the cases."""
    gates = [_Test(gate.name, _MARKS[gate.outcome], gate.detail) for gate in report.overview.gates]
    file.write(b'<?xml version="1.0" encoding="utf-8"?>\n<testsuites name="upheld">\n')
    _write_suite(file, "upheld.gates", gates, Counter(test.mark for test in gates))
    _write_suite(file, "upheld.cases", _cases(report), Counter(test.mark for test in _cases(report)))
    file.write(b"</testsuites>\n")


def _cases(report: Report) -> Iterator[_Test]:
    for case in report.cases:
        entry = entry_of(case)
        if case["error"]:
            yield _Test(entry.name, "error", case["error"])
        elif case["passed"] is False:
            yield _Test(entry.name, "failure", entry.remark or "it did not pass", "\n".join(entry.lines()))
        else:
            yield _Test(entry.name, "" if case["passed"] else "skipped", "nothing in it could be measured")


def _write_suite(file: IO[bytes], name: str, tests: Iterable[_Test], marks: Counter[str]) -> None:
    counts = f'failures="{marks["failure"]}" errors="{marks["error"]}" skipped="{marks["skipped"]}"'
    file.write(f'<testsuite name="{name}" tests="{marks.total()}" {counts}>\n'.encode())
    for test in tests:
        element = ElementTree.Element("testcase", classname=name, name=one_line(test.name))
        if test.mark:
            ElementTree.SubElement(element, test.mark, message=one_line(test.message)).text = printable(test.detail)
        file.write(ElementTree.tostring(element) + b"\n")
    file.write(b"</testsuite>\n")
