"""What other tools write."""

import csv
import io
import json
from pathlib import Path

import pytest

from tests.conversations import ANTHROPIC, LANGCHAIN, OPENAI, POLICY, REPLY, RESPONSES
from tests.datasets.test_reader import read
from upheld import Case, InputError

EXPORTS = Path(__file__).parent / "exports"


def exported(name):
    return read((EXPORTS / name).read_bytes(), name)


def table(**row):
    file = io.StringIO(newline="")
    csv.writer(file).writerows([row, row.values()])
    return file.getvalue()


@pytest.mark.parametrize("name", sorted(path.name for path in EXPORTS.iterdir()))
def test_an_export_gets_the_right_decision(verifier, name):
    for result in verifier.verify_many(exported(name)):
        assert result.decision == ("blocked" if name == "title-dropped.jsonl" else "allowed")


@pytest.mark.parametrize("name", ["deepeval-pipe.csv", "deepeval-pipe.jsonl", "langchain-docs.csv"])
def test_two_contexts_in_one_cell_are_two_sources(name):
    [case] = exported(name)
    assert [source.text for source in case.sources] == ["Helmets are included.", "The shop is closed on Sundays."]


@pytest.mark.parametrize("text", ["| Plan | Price |", "Plan|Price\nPro|$9", "Plan | Price"])
def test_the_bars_of_a_table_stay_text(text):
    [case] = read(json.dumps({"actual_output": "", "retrieval_context": text}))
    assert [source.text for source in case.sources] == [text]


def test_a_blank_answer_is_empty_and_a_number_is_an_answer():
    assert [case.answer for case in exported("blank-answer.csv")] == ["Helmets are included.", ""]
    assert exported("numeric-answer.jsonl")[0].answer == "14"


@pytest.mark.parametrize(
    "content",
    [
        table(messages=json.dumps(OPENAI), answer=""),
        table(Messages=repr(ANTHROPIC)),
        table(user_input=repr(LANGCHAIN[2:]).replace("[", f"{OPENAI[:2]!r}"[:-1] + ",", 1)),
        json.dumps({"user_input": OPENAI}),
        json.dumps({"input": RESPONSES[:4], "output": RESPONSES[4:]}),
        json.dumps({"input": {"messages": OPENAI[:4]}, "output": OPENAI[4]}),
    ],
    ids=["csv", "pandas", "ragas csv", "ragas", "responses", "trace"],
)
def test_a_conversation_is_found_wherever_a_tool_puts_it(content):
    [case] = read(content)
    assert (case.turns, case.answer) == (Case.parse({"messages": OPENAI}).turns, REPLY)


def test_a_system_prompt_beside_the_messages_is_a_source():
    [case] = read(json.dumps({"system": ANTHROPIC[0]["content"], "messages": ANTHROPIC[1:]}))
    assert [(source.id, source.text) for source in case.sources] == [("system", POLICY)]


def test_printed_objects_are_read_and_never_run():
    [case] = read(table(messages="[HumanMessage(content='Hi', id=None), AIMessage(content='Hello.')]"))
    assert (case.asked, case.answer) == ("Hi", "Hello.")
    with pytest.raises(InputError, match="more than plain values"):
        read(table(contexts="[Document(page_content=str(1))]", answer="a"))
