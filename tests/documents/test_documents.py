import io
import zipfile

import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from tests.files import LOCK, PICTURE, columns, lines, pdf, text_at, word
from upheld import InputError, read_documents
from upheld.documents import DocumentReader, read_folder
from upheld.documents import reader as reader_module

PRICES = [("Service", "Price", "Time"), ("Puncture", "$15", "1 hour"), ("Full service", "$120", "3 days")]
TABLE = "| Service | Price | Time |\n| --- | --- | --- |\n| Puncture | $15 | 1 hour |\n| Full service | $120 | 3 days |"


@pytest.fixture(scope="module")
def read():
    with DocumentReader() as reader:
        yield reader.read


def test_a_pdf_keeps_its_pages_and_headings(read):
    first = [text_at(72, 760, "Returns", 18), *lines("You can return a bike within 30 days.", "It must be clean.")]
    text, scanned = read("a.pdf", pdf(first, [], lines("Crème costs €4.")))

    pages = [page.strip() for page in text.split("\f")]
    assert pages == [
        "## Returns\nYou can return a bike within 30 days.\nIt must be clean.",
        "",
        "Crème costs €4.",
        "",
    ]
    assert not scanned


@pytest.mark.parametrize("ruled", [True, False])
def test_a_pdfs_table_stays_a_table_apart_from_the_running_head(read, ruled):
    head = [text_at(72, 640, "Handbook"), text_at(500, 640, "Page 1")]
    text, _ = read("a.pdf", pdf([*head, *columns(PRICES, ruled=ruled), *lines("Prices include tax.", top=400)]))
    assert text == f"Handbook   Page 1\n\n{TABLE}\n\nPrices include tax.\n\f"


def test_names_beside_their_values_have_no_header(read):
    rows = [("Return window", "30 days"), ("Fee", "$15")]
    assert read("a.pdf", pdf(columns(rows))).text == "- Return window: 30 days\n- Fee: $15\n\f"


def test_a_cell_that_nearly_touches_the_next_stays_in_its_column(read):
    rows = [PRICES[0], ("Puncture-repair-and-new-tube", "$15", "1 hour")]
    assert "| Puncture-repair-and-new-tube | $15 | 1 hour |" in read("a.pdf", pdf(columns(rows))).text


def test_a_ruled_cell_may_wrap_or_be_empty(read):
    rows = [PRICES[0], ("Puncture\nrepair", "", "1 hour")]
    assert "| Puncture repair |  | 1 hour |" in read("a.pdf", pdf(columns(rows, ruled=True))).text


def test_a_table_that_goes_on_over_the_page_keeps_its_header(read):
    text, _ = read("a.pdf", pdf(columns([PRICES[0], ("Brakes", "$40", "1 day")]), columns(PRICES[1:])))
    assert text.split("\f")[1].strip() == TABLE


def test_word_keeps_headings_lists_tables_and_tracked_changes(read):
    def write(document):
        document.add_heading("Prices", 2)
        document.add_paragraph("Tax is included.", style="List Bullet")
        table = document.add_table(0, 3)
        for row in [*PRICES, ("", "$150", "1 day")]:
            for cell, text in zip(table.add_row().cells, row, strict=True):
                cell.text = text
        table.cell(2, 0).merge(table.cell(3, 0))
        changed = document.add_paragraph("Returns take ")._p
        changed.append(parse_xml(f"<w:del {nsdecls('w')}><w:r><w:delText>60 days.</w:delText></w:r></w:del>"))
        changed.append(parse_xml(f"<w:ins {nsdecls('w')}><w:r><w:t>30 days.</w:t></w:r></w:ins>"))
        document.sections[0].footer.paragraphs[0].text = "Valid until May."

    assert read("a.DOCX", word(write)).text.split("\n\n") == [
        "## Prices",
        "- Tax is included.",
        f"{TABLE}\n| Full service | $150 | 1 day |",
        "Returns take 30 days.",
        "Valid until May.",
    ]


def test_html_loses_its_scripts_and_menus_and_keeps_merged_cells(read):
    page = """<meta charset="windows-1252"><title>Café</title><nav>Home</nav><script>let free = true</script>
    <table><tr><td><p>Tea costs £2.</p><table><tr><th>Day<th>Meal<th>Price
    <tr><td rowspan=2>Monday<td>Lunch<td>£5<tr><td>Dinner<td>£9</table></table>"""
    assert read("a.html", page.encode("cp1252")).text.split("\n\n") == [
        "# Café",
        "Tea costs £2.",
        "| Day | Meal | Price |\n| --- | --- | --- |\n| Monday | Lunch | £5 |\n| Monday | Dinner | £9 |",
    ]


def bomb():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("word/document.xml", b" " * 51_000_000)
    return packed.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", lambda: pdf(PICTURE), "scan"),
        ("a.pdf", lambda: pdf([*PICTURE, *lines("Page 1")]), "scan"),
        ("a.pdf", lambda: pdf(lines("Secret."), trailer=LOCK), "password"),
        ("a.pdf", lambda: pdf(lines("Cut short."))[:60], "damaged"),
        ("a.pdf", lambda: b"", "damaged"),
        ("a.docx", lambda: b"Plain text.", "damaged"),
        ("a.docx", lambda: b"\xd0\xcf\x11\xe0" + bytes(100), "password"),
        ("a.docx", lambda: word(lambda document: None), "no text"),
        ("a.docx", bomb, "unpacks to more"),
        ("a.html", lambda: b"<script>draw()</script>", "no text"),
        ("a.xlsx", lambda: b"PK\x03\x04\x00\x00\x08", "not a PDF"),
        ("a.txt", lambda: "Café".encode("cp1252"), "UTF-8"),
    ],
)
def test_a_file_that_cannot_be_read_is_named_and_never_empty(read, name, content, cause):
    with pytest.raises(InputError, match=f"^{name}: .*{cause}"):
        read(name, content())
    assert read("next.pdf", pdf(lines("Fine."))).text == "Fine.\n\f"


def test_a_large_file_is_refused(read, monkeypatch):
    monkeypatch.setattr(reader_module, "MOST_BYTES", 10)
    with pytest.raises(InputError, match=r"a\.txt: it is larger than 10 bytes"):
        read("a.txt", b"Eleven long")


def test_the_reader_outlives_its_converter():
    with DocumentReader() as reader:
        reader.read("a.html", b"One.")
        reader._converter.kill()
        with pytest.raises(InputError, match=r"b\.html: .*more memory or time"):
            reader.read("b.html", b"Two.")
        assert reader.read("c.html", b"Three.").text == "Three."


def test_a_folder_gives_its_documents_and_says_what_it_left_out(tmp_path):
    (tmp_path / "shop").mkdir()
    (tmp_path / "shop" / "loop").symlink_to(tmp_path)
    files = {"a.md": b"One.\r\n", "shop/b.pdf": pdf(lines("Two."), PICTURE), "c.pptx": b"", ".d.md": b"", "e.pdf": b""}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)

    folder = read_folder([tmp_path])

    assert {source.id: source.text for source in folder.sources} == {"a.md": "One.\r\n", "shop/b.pdf": "Two.\n\f\n\f"}
    assert [problem.partition(": ")[0] for problem in folder.problems] == [str(tmp_path / "e.pdf")]
    assert [note.rpartition(": ")[2] for note in folder.notes] == ["c.pptx.", "2."]
    with pytest.raises(InputError, match=r"e\.pdf"):
        read_documents(tmp_path)


def test_a_folder_with_no_documents_is_refused(tmp_path):
    with pytest.raises(InputError, match="this folder has no"):
        read_documents(tmp_path)
