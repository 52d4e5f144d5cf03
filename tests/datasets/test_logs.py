import io
import json

import pytest

from upheld import InputError
from upheld.datasets.logs import Log
from upheld.datasets.paths import Paths

ASKED, REPLY = {"role": "user", "content": "Helmets?"}, {"role": "assistant", "content": "Included."}


def log(*rows, name="a.jsonl", fields=(), **options):
    text = "\n".join(row if isinstance(row, str) else json.dumps(row) for row in rows)
    return Log(io.BytesIO(text.encode()), name, Paths.parse(fields), **{"needs_sources": False, **options})


def serialised(kind, content):
    return {"lc": 1, "type": "constructor", "id": ["langchain"], "kwargs": {"type": kind, "content": content}}


def span(reply):
    texts = {"input": ("user", "Helmets?"), "output": ("assistant", reply)}
    attributes = [
        {
            "key": f"gen_ai.{side}.messages",
            "value": {"stringValue": json.dumps([{"role": role, "parts": [{"type": "text", "content": text}]}])},
        }
        for side, (role, text) in texts.items()
    ]
    return {"traceId": "ab", "spanId": "cd", "attributes": attributes}


SHAPES = {
    "openai": {"request": {"messages": [ASKED]}, "response": {"id": "c", "choices": [{"message": REPLY}]}},
    "openai batch": {"messages": [ASKED], "response": {"status_code": 200, "body": {"choices": [{"message": REPLY}]}}},
    "anthropic": {"request": {"messages": [ASKED]}, "response": {"type": "message", **REPLY}},
    "langfuse": {"trace_id": "t", "type": "GENERATION", "input": json.dumps([ASKED]), "output": json.dumps(REPLY)},
    "langfuse decorator": {"projectId": "p", "input": {"args": ["Helmets?"], "kwargs": {}}, "output": "Included."},
    "langsmith": {
        "run_type": "llm",
        "inputs": {"messages": [[serialised("human", "Helmets?")]]},
        "outputs": {"generations": [[{"text": "Included.", "message": serialised("ai", "Included.")}]]},
    },
    "langgraph": {"inputs": {"messages": [ASKED]}, "outputs": {"messages": [ASKED, REPLY]}},
    "deepeval": {"scenario": "s", "turns": [ASKED, REPLY]},
    "otlp": {"resourceSpans": [{"scopeSpans": [{"spans": [{"name": "db"}, span("Included.")]}]}]},
}


@pytest.mark.parametrize("shape", SHAPES)
def test_an_export_gives_its_question_and_answer(shape):
    assert [(case.asked, case.answer) for case in log(SHAPES[shape])] == [("Helmets?", "Included.")]


def test_langsmiths_table_is_read():
    [case] = log("inputs,outputs", '"{""question"": ""Helmets?""}","{""answer"": ""Included.""}"', name="a.csv")
    assert (case.asked, case.answer) == ("Helmets?", "Included.")


def test_an_answer_that_is_json_stays_whole():
    [case] = log({"input": "Helmets?", "output": '{"answer": "Yes", "price": 4}'})
    assert case.answer == '{"answer": "Yes", "price": 4}'


def test_the_steps_of_tools_are_not_answers():
    tool = {"run_type": "tool", "inputs": {"input": "helmets"}, "outputs": {"output": "In stock."}}
    assert log(tool, SHAPES["langsmith"]).survey().answers == 1


def test_deepevals_contexts_and_calls_are_evidence_for_their_own_turn_on():
    call = {"name": "stock", "input_parameters": {"item": "lock"}, "output": {"left": 3}}
    turns = [ASKED, REPLY | {"retrieval_context": ["Helmets are free."]}, ASKED, REPLY | {"tools_called": [call]}]

    first, second = log({"turns": turns}, every_turn=True)

    assert [text for _, text in first.trusted_texts()] == ["Helmets are free."]
    assert [json.loads(text) for _, text in second.trusted_texts()[1:]] == [{"left": 3}]


def test_every_turn_is_checked_beside_what_came_before_it():
    calling = {"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": "f", "arguments": "{}"}}]}
    messages = [ASKED, REPLY, ASKED, calling, {"role": "tool", "content": "4"}, REPLY, ASKED]
    rows = {"id": "a", "messages": messages}, {"history": [ASKED, REPLY], "question": "Locks?", "answer": "No."}

    assert [(case.id, len(case.conversation), case.answer) for case in log(*rows, every_turn=True)] == [
        ("a, messages.1", 1, "Included."),
        ("a, messages.5", 5, "Included."),
        ("row 2, messages.1", 1, "Included."),
        ("row 2, messages.3", 3, "No."),
    ]


def test_paths_find_the_fields_of_any_shape():
    row = {
        "output": 7,
        "data": json.dumps({"replies": [{"text": "Included."}]}),
        "hits": [{"t": "One."}, {"t": "Two."}],
    }
    [case] = log(row, fields=["answer=data.replies.0.text", "sources=hits[].t"])
    assert (case.answer, [source.text for source in case.sources]) == ("Included.", ["One.", "Two."])


def test_paths_name_the_columns_of_a_table():
    rows = "CUSTOMER SAID;Bot's reply;Meta", 'Helmets?;Included.;"{""chat"": 7}"', "Locks?;;"
    cases = log(*rows, name="a.csv", fields=["question=Customer said", "answer=Bot's reply", "id=Meta.chat"])
    assert [(case.id, case.question, case.answer) for case in cases] == [
        ("7", "Helmets?", "Included."),
        (None, "Locks?", ""),
    ]


@pytest.mark.parametrize(
    ("field", "problem"),
    [
        ("answer=reply", "a.jsonl:1: there is no answer at reply"),
        ("sources=hits", "no row has anything at --field sources=hits"),
        ("anser=output", "Did you mean 'answer'"),
        ("answer=a[", "neither a column nor"),
        ("answer", "FIELD=PATH"),
    ],
)
def test_a_wrong_path_is_an_error(field, problem):
    with pytest.raises(InputError, match=problem):
        log({"output": "Included."}, fields=[field]).survey()


@pytest.mark.parametrize(
    ("name", "rows", "bad"),
    [
        ("a.jsonl", ['{"answer": "cut', {"answer": "1"}, {"question": "q"}, "[]", {"answer": "2"}], [1, 3, 4]),
        ("a.csv", ["question,answer", "q,1", "q,too,many", "q,2"], [3]),
        ("a.json", ['[{"answer": "1"},', "7,", '{"answer": "2"},', "{oops}]"], [2, 4]),
    ],
)
def test_bad_rows_stop_a_run_unless_it_is_told_to_keep_going(name, rows, bad):
    with pytest.raises(InputError, match=f"^{name}:{bad[0]}: "):
        log(*rows, name=name).survey()
    going = log(*rows, name=name, keep_going=True)
    assert [int(problem.split(":")[1]) for problem in going.survey().problems] == bad
    assert [case.answer for case in going] == ["1", "2"]
