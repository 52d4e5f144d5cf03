"""Small cases of the kinds of fault that production traffic has."""

import json
from pathlib import Path

import pytest

from upheld import Case

FAULTS = [json.loads(line) for line in (Path(__file__).parent / "faults.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("row", FAULTS, ids=lambda row: row["id"])
def test_each_kind_of_fault_gets_its_decision(verifier, row):
    assert next(verifier.verify_many([Case.parse(row)])).decision in row["expect"]
