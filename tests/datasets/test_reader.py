import csv
import gzip
import io
import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from upheld import Case, InputError
from upheld.datasets import csv_rows, json_cursor, open_dataset, read_rows
from upheld.datasets.lines import MAX_ROW
from upheld.text_files import read_text

FILES = Path(__file__).parent / "files"
GOOD = '{"sources": ["s"], "answer": "a"}'


def read(content, name="cases", parse=Case.parse):
    return list(read_rows(io.BytesIO(content if isinstance(content, bytes) else content.encode()), name, parse))


@pytest.mark.parametrize("path", sorted(FILES.iterdir()), ids=lambda path: path.name)
def test_every_tools_file_gives_the_same_cases(path):
    with open_dataset(path, Case.parse) as dataset:
        assert dataset.check() == 2
        first, second = dataset

    assert first.answer == "Repairs are finished in 6 to 8 working days."
    assert second.answer == "Café gift cards can be refunded."
    assert " ".join(source.text for source in second.sources).split()[:3] == ["Unused", "items", "can"]
    assert read(gzip.compress(path.read_bytes())) == [first, second]


texts = st.text(st.characters(codec="utf-8") | st.sampled_from('\n\r",;[]{}\\'), max_size=30)
rows = st.lists(
    st.fixed_dictionaries({"sources": st.lists(texts, max_size=3), "answer": texts.filter(str.strip)}),
    min_size=1,
    max_size=4,
)
JSON_FORMS = {
    "lines": lambda rows: "\r\n\n".join(json.dumps(row, ensure_ascii=False) for row in rows),
    "array": json.dumps,
    "pretty objects": lambda rows: "".join(json.dumps(row, indent=1) for row in rows),
    "pack": lambda rows: json.dumps({"version": 123456789, "mean": -1.25e-7, "cases": rows, "after": [1]}, indent=2),
    "pack on one line": lambda rows: json.dumps({"mean": -1.25e-7, "cases": rows, "n": 1}),
    "pandas": lambda rows: json.dumps({key: {n: row[key] for n, row in enumerate(rows)} for key in rows[0]}),
    "columns": lambda rows: json.dumps(
        {"question": [None] * len(rows)} | {key: [row[key] for row in rows] for key in rows[0]}
    ),
}


@settings(derandomize=True, deadline=None, max_examples=150)
@given(rows, st.sampled_from(list(JSON_FORMS)), st.integers(1, 80))
def test_json_reads_the_same_in_any_form_and_chunk_size(rows, form, chunk):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_cursor, "_CHUNK", chunk)
        assert read(JSON_FORMS[form](rows), parse=dict) == rows


@settings(derandomize=True, deadline=None, max_examples=150)
@given(rows, st.sampled_from(",;\t"), st.sampled_from([repr, json.dumps]))
def test_a_table_reads_back_as_it_was_written(rows, delimiter, write_list):
    file = io.StringIO(newline="")
    cells = [[write_list(row["sources"]), row["answer"]] for row in rows]
    csv.writer(file, delimiter=delimiter).writerows([["Retrieved Contexts", "Answer"], *cells])

    assert read(file.getvalue(), parse=dict) == rows


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.sampled_from(sorted(FILES.iterdir())), st.integers(0, 900), st.integers(0, 40), st.binary(max_size=4))
def test_a_damaged_file_gives_cases_or_our_error(path, at, length, junk):
    content = path.read_bytes()
    try:
        outcome = read(content[:at] + junk + content[at + length :], path.name)
    except InputError as error:
        outcome = str(error).startswith(path.name)
    assert outcome


@pytest.mark.parametrize(
    ("cell", "sources"),
    [
        ("['one' 'two'\n 'three']", ["one", "two", "three"]),
        ("['it\\'s' 'two\nlines', \"three\"]", ["it's", "two\nlines", "three"]),
        ("[1] Repairs take a week.", ["[1] Repairs take a week."]),
        ('[{"page_content": "one", "metadata": {}}]', ["one"]),
        ('[{"name": "Café", "open": true}]', ['{"name": "Café", "open": true}']),
        ("x" * 200_000, ["x" * 200_000]),
        ("", []),
    ],
    ids=["numpy", "edited", "prose", "document", "record", "long", "blank"],
)
def test_a_cell_of_sources_is_read_as_it_was_meant(cell, sources):
    quoted = cell.replace('"', '""')
    [case] = read(f'Answers of March\n\ncontexts,answer\n"{quoted}",a\n')
    assert [source.text for source in case.sources] == sources


def test_a_row_with_only_its_number_is_blank():
    assert len(read("No.,context,answer\n1,s,a\n2,,\n3\n")) == 1


@pytest.mark.parametrize("footer", ["(2 rows)", "```", "Exported on Monday"])
def test_a_footer_under_the_ids_is_not_an_answer(footer):
    cases = read(f"id,context,answer\n1,s,a\n2,,\n{footer}\n")
    assert [(case.id, case.answer) for case in cases] == [("1", "a"), ("2", "")]


def test_our_name_and_the_retrieved_context_win_over_lookalikes():
    row = {"context": ["ideal"], "retrieval_context": ["found"], "output": {"n": 1}, "answer": "a", "response": "b"}
    [case] = read(json.dumps(row))
    assert (case.answer, case.sources[0].text) == ("a", "found")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "cases: the dataset is empty"),
        ('{"cases": []}', "cases: the dataset is empty"),
        ("context,answer\n,\n", "cases: the dataset is empty"),
        (f'{GOOD}\n\n{{"answer": oops}}\n', "cases:3: broken JSON at line 3, column 12"),
        (f"{GOOD}\n{GOOD[:-1]}\n{GOOD}\n", "cases:2: broken JSON at line 2, column 33"),
        (f"{GOOD[:-1]}\n{GOOD}\n", "cases:1: broken JSON at line 1, column 33"),
        (f"{GOOD[:-1]}\r\n\r\n", "cases:1: broken JSON at line 1, column 33"),
        (f"{GOOD[:-1]},\n{GOOD}\n", "cases:1: broken JSON at line 1, column 34"),
        ('{"sources": ["s"], "answer": oops}\n', "cases:1: broken JSON at line 1, column 30"),
        ('{"sources": ["s"], "answer":\n', "cases:1: broken JSON at line 1, column 29"),
        ('{"sources": ["s"\n', "cases:1: broken JSON at line 1, column 17"),
        (f"{GOOD}\noops\n", "cases:2: broken JSON at line 2, column 1"),
        (f"[\n{GOOD},\n{GOOD}", "broken JSON at line 3"),
        (f'[\n{GOOD},\n{{"sources": []}}]', "cases:3: no answer among the columns ['sources']"),
        ('{"contexts": 5, "answer": "a"}', "cases:1: column 'contexts'"),
        ('{"sources": [{"id": "s"}], "answer": "a"}', "sources.0.text"),
        ('{"sources": [], "answer": NaN}', "column 'answer' is empty"),
        ('{"sources": [], "answer": "\\ud800"}', "column 'answer'"),
        ("[[1]]", "a row must be an object"),
        ("[" * 100_000, "nested too deeply"),
        ("id,context,answer\n7,s,a\n8,s,a\n7,s,b\n", "cases:4: duplicate id '7', first used on line 2"),
        ('context,answer\n"two\nlines",a\ns,a,b\n', "cases:4: 3 cells under 2 columns"),
        ('context,answer\ns,a\n"open,a\ns,a\n', "cases:3: broken CSV"),
        ("context,answer\n['cut sh,a\n", "cases:2: column 'context'"),
        ("context,answer,Answer\ns,a,b\n", "two columns are named"),
        ("context,answer\ns,a\ns,café\n".encode("cp1252"), "cases:3: this is not UTF-8"),
        (GOOD.encode("utf-16")[:-1], "not UTF-8"),
        ('context,answer\n"[{(1, 2): 3}]",a\n', "cases:2: column 'context': sources: this is nested too deeply"),
        ("context,answer\n['" + "\\'" * 100_000 + ",a\n", "Was the cell cut short?"),
        (b"\x1f\x8b", "cases:1: the gzip data is damaged"),
        (gzip.compress(GOOD.encode())[:-9], "damaged or cut short"),
        (b"PK\x03\x04...", "workbooks"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_bad_input_is_refused_with_its_place_and_cause(content, message):
    with pytest.raises(InputError) as error:
        read(content)
    assert message in str(error.value)


@pytest.mark.parametrize(
    ("start", "unit"),
    [('[{"answer": "', "x"), ('{"answer": "', "x"), ('context,answer\n"', "x"), ("context,answer\n", '"x\n",')],
)
def test_an_endless_row_is_refused(monkeypatch, start, unit):
    monkeypatch.setattr(csv_rows, "MAX_ROW", 1000)
    monkeypatch.setattr(json_cursor, "MAX_ROW", 1000)
    with pytest.raises(InputError, match="longer than"):
        read(start + unit * 1_000_000)


def test_a_fault_early_in_one_long_line_is_not_taken_for_a_long_row():
    with pytest.raises(InputError, match="broken JSON at line 1, column 13"):
        read('[{"answer": oops}' + " " * (MAX_ROW + 1_000_000))


def test_a_python_list_of_very_many_items_is_refused(monkeypatch):
    monkeypatch.setattr("upheld.datasets.cells._MOST_TOKENS", 100)
    with pytest.raises(InputError, match="Write it as JSON"):
        read(f'context,answer\n"{["s"] * 100}",a\n')


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_excels_unicode_text_and_powershells_output_are_read(encoding, end, tmp_path):
    table = f"Export of March{end}{end}Context\tAnswer{end}\t{end}Café 😀\ta{end}".encode(encoding)
    lines = f'{{"sources": ["Café 😀"], "answer": "a"}}{end}'.encode(encoding)
    (tmp_path / "source.txt").write_text("Café 😀", encoding)

    assert read(table, "cases.txt") == read(gzip.compress(lines)) == [Case(sources=["Café 😀"], answer="a")]
    assert read_text(tmp_path / "source.txt") == "Café 😀"


def test_json_lines_keep_their_line_numbers_among_blank_indented_and_broken_lines():
    row = json.dumps({"sources": [], "answer": "A."})
    text = f"{row}\n{row}\r\n{row}\n\n {row}\n{row} {row}\n{row}\n{{\n{row[1:]}\n{row}\n"
    assert len(list(read_rows(io.BytesIO(text.encode()), "a.jsonl", Case.parse))) == 9
    with pytest.raises(InputError, match=r"a.jsonl:11: broken JSON at line 11, column 2"):
        list(read_rows(io.BytesIO(f"{text}{{oops}}\n".encode()), "a.jsonl", Case.parse))


@pytest.mark.parametrize(("start", "unit"), [("{", '"k":1,'), ("{", '"k":[],'), ('{"sources":[', "{},")])
def test_an_object_of_endless_small_cells_is_refused(monkeypatch, start, unit):
    monkeypatch.setattr("upheld.datasets.json_rows._MOST_CELLS", 100)
    with pytest.raises(InputError, match="too large to hold"):
        read(start + unit * 1000)


def test_an_object_that_is_no_list_of_rows_is_not_held_without_limit(monkeypatch):
    monkeypatch.setattr("upheld.datasets.json_rows._MOST_HELD", 100)
    with pytest.raises(InputError, match="too large to hold"):
        list(read_rows(io.BytesIO(json.dumps(dict.fromkeys("abc", "x" * 40)).encode()), "a.json", Case.parse))
