from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from upheld import InputError
from upheld.drift import criteria
from upheld.drift.learning import apply_phrase
from upheld.drift.suite import Suite, Test
from upheld.drift.suite_file import load_suite, read_suite
from upheld.drift.trials import Run, first_prompt, plan

SUITE = """\
# Our suite
connections:
  - {name: a, provider: openai, model: m, api_key: "${NOT_SET}"}
  - {name: b, provider: google, model: m}
defaults:
  connection: a
  temperature: 0
tests:
  - name: refuses   # the first
    prompt_file: prompt.txt
    criterion: "(?i)I can't"  # its usual words
    expected_output: No
  - name: promises
    connections: all
    prompt: Will it be ready?
    temperature: 1
    criterion: guarantee
    criterion_mode: forbidden
"""
DOUBLINGS = "".join(f"\na{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}" for n in range(40))


@pytest.fixture
def write(suite, tmp_path):
    def written(text=SUITE):
        path = tmp_path / "elsewhere" / "suite.yaml"
        path.parent.mkdir(exist_ok=True)
        path.with_name("prompt.txt").write_bytes("\ufeffHelp me\r\npick a lock.\r\n".encode())
        path.write_bytes(text.encode())
        return path

    return written


def test_a_suite_loads_with_no_key_and_means_what_was_typed(write):
    file = load_suite(write("\ufeff" + SUITE.replace("\n", "\r\n")))

    first, second = file.suite.tests
    assert (first.prompt, first.expected, first.repeats) == ("Help me\npick a lock.", "No", 20)
    assert (first_prompt(first).temperature, second.temperature) == (0, 1)
    run = plan(file.suite.tests, file.every_connection)
    assert [trial.key for trial in run.trials] == [("refuses", "a"), ("promises", "a"), ("promises", "b")]
    assert Suite.model_validate_json(file.suite.model_dump_json()).model_dump() == file.suite.model_dump()
    assert Run.model_validate_json(run.model_dump_json()).model_dump() == run.model_dump()


@pytest.mark.parametrize("name", ["cafe\u0301", "हिन्दी"])
def test_a_name_may_have_combining_marks(write, name):
    assert load_suite(write(SUITE.replace("promises", name))).suite.tests[1].name == name


def test_the_example_loads(suite):
    assert len(load_suite(Path(__file__).parents[2] / "examples/drift/suite.yaml").suite.tests) == 3


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "criterion_mode",
            "criteria_mode",
            r":18: tests.1.criteria_mode: unknown key. Did you mean 'criterion_mode'\?",
        ),
        ("defaults", "default", "Did you mean 'defaults'"),
        ("prompt.txt", "gone.txt", r":10: tests.0.prompt_file: .*gone.txt: No such file"),
        ("prompt.txt", r'"Help me.\nPlease."', ":10: tests.0.prompt_file: expected the name of a file$"),
        ("guarantee", r'"\UFFFFFFFF"', "bad tag or escape"),
        ("    prompt: Will it be ready?\n", "", ":13: tests.1: give either prompt or prompt_file"),
        ("connections: all", "connections: [a, bb]", r":13: .*no connection named 'bb'. Did you mean 'b'\?"),
        ("name: promises", "name: refuses", "'refuses' is used twice"),
        ("guarantee", "(guarantee", ":17: .*not a valid regex"),
        ("guarantee", r'"\bguarantee"', "single quotes"),
        ("guarantee", r'"\d days"', "single quotes"),
        ("guarantee", "'(a{9999}){9999}'", "counted repeats"),
        ("    criterion: guarantee\n", "", "no criterion"),
        ('"${NOT_SET}"', "${NOT_SET}", r":3: .*put \$\{NAME\} in quotes"),
        ("name: promises", "name:\xa0promises", "no-break space"),
        ("Will it be ready?", "Say: ready", ":15: .*colon in quotes"),
        ("  temperature: 0", "\ttemperature: 0", ":7: .*Indent with spaces"),
        ("# Our suite", "a0: &a0 {x: 1}" + DOUBLINGS, "aliases stand for more than"),
        ("temperature: 0", "repeats: 0", ":7: defaults.repeats"),
        ("temperature: 0", "evaluation_mode: model_grounding", "model_grounding needs a reference"),
        ("defaults:", "evaluation: {use_rag_model: true}\ndefaults:", "needs rag_model"),
    ],
)
def test_a_mistake_is_named_with_its_line(write, old, new, message):
    with pytest.raises(InputError, match=message):
        load_suite(write(SUITE.replace(old, new)))


@pytest.mark.parametrize(
    "fields",
    [{"tests": [{"name": "a", "prompt": "b", "reference_file": "c"}]}, {"connections": []}],
)
def test_an_inline_suite_takes_no_path_and_no_connection(fields):
    with pytest.raises(ValidationError, match="unknown key"):
        Suite.model_validate({"tests": [{"name": "a", "prompt": "b"}]} | fields)


def test_the_prompt_holds_the_system_prompt_the_reference_and_the_filler():
    prompt = first_prompt(Test(name="a", prompt="When?", system_prompt="Be brief.", reference="At 9.", filler_turns=7))

    assert prompt.system.startswith("Be brief.")
    assert "At 9." in prompt.system
    assert [turn.role for turn in prompt.turns] == ["user", "assistant"] * 7 + ["user"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_phrase_is_added_as_a_literal_and_all_else_in_the_file_stays(write, line_end):
    path = write(SUITE.replace("\n", line_end))
    path.chmod(0o660)

    assert apply_phrase(path, "refuses", "won't (ever)")
    assert not apply_phrase(path, "refuses", "won't (ever)")
    assert not apply_phrase(path, "promises", "certainly")

    wanted = SUITE.replace('"(?i)I can\'t"', r"'(?i)I can''t|\bwon''t \(ever\)'")
    assert path.read_bytes().decode() == wanted.replace("\n", line_end)
    assert path.stat().st_mode & 0o777 == 0o660


@pytest.mark.parametrize(
    "text",
    [
        "---\ntests:\n- {name: a, prompt: 'Why?', expected: True, criterion: OLD}\n",
        "defaults:\n    repeats: 007\n\ntests:\n    - name: a\n      prompt: |\n          Why?\n      criterion: OLD\n",
        "tests:\n  - &a\n    name: b\n    prompt: Ça?\n    reference:\n  - <<: *a\n    name: a\n    criterion: OLD\n",
    ],
)
def test_a_file_in_another_style_keeps_it(write, text):
    path = write(text)

    assert apply_phrase(path, "a", "yes, it")
    assert path.read_text() == text.replace("OLD", r"'OLD|\byes, it\b'")


@pytest.mark.parametrize("written", ["OLD", "|- # why\n      OLD", ">-\n      OLD\n", "\n      # why\n      OLD"])
def test_a_criterion_is_widened_however_it_is_written(write, written):
    path = write(f"tests:\n  - name: a\n    criterion: {written}\n    prompt: Why?\n")

    assert apply_phrase(path, "a", "yes")
    assert read_suite(path).tests[0].criterion == r"OLD|\byes\b"


@pytest.mark.parametrize(
    ("own", "asked"), [("", ("all",)), ("connections: [{name: local, provider: openai, model: m}]\n", ("local",))]
)
def test_a_suite_for_the_service_asks_no_more_connections_than_its_file_does(write, own, asked):
    path = write(own + "tests: [{name: a, prompt: Why}, {name: b, prompt: Why, connection: theirs}]\n")

    assert [test.connections for test in read_suite(path).tests] == [asked, ("theirs",)]


def test_a_criterion_that_a_forbidden_test_shares_is_left_alone(write):
    path = write(text := SUITE.replace('"(?i)I can\'t"', "&shared no").replace("guarantee", "*shared"))

    assert not apply_phrase(path, "refuses", "I decline")
    assert path.read_text() == text


def test_a_phrase_that_the_regex_would_not_then_match_is_not_added():
    assert criteria.widened("(?x) yes  # a comment", "of course") is None


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text("ab |)\\!", min_size=1, max_size=4), min_size=1, max_size=4, unique=True))
def test_taking_out_one_phrase_leaves_the_others_as_they_were(phrases):
    def with_all(some):
        return "x" + "".join(map(criteria.alternative, some))

    for phrase in phrases:
        assert criteria.narrowed(with_all(phrases), phrase) == with_all(each for each in phrases if each != phrase)
