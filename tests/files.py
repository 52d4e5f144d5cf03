"""Writes small PDF and Word files."""

import io

import docx


def text_at(x, y, text, size=11):
    escaped = text.replace("\\", "\\\\").replace("(", r"\(").replace(")", r"\)")
    return f"BT /F {size} Tf {x} {y} Td ({escaped}) Tj ET"


def lines(*texts, top=740):
    return [text_at(72, top - 14 * number, text) for number, text in enumerate(texts)]


def columns(rows, top=600, *, ruled=False):
    """A table whose cells may have two lines."""
    drawn, height = [], 30 if ruled else 16
    for number, row in enumerate(rows):
        for column, cell in enumerate(row):
            x, y = 72 + 150 * column, top - height * number
            drawn += [text_at(x + 4, y - 12 - 12 * n, line) for n, line in enumerate(cell.split("\n")) if line]
            drawn += [f"{x} {y - height} 150 {height} re S"] * ruled
    return drawn


PICTURE = ["q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q"]
LOCK = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'11' * 32}> /U <{'22' * 32}> >> /ID [<01> <01>]"


def pdf(*pages, trailer=""):
    """Each page is a list of drawing commands."""
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
    ]
    for page in pages:
        stream, rest = "\n".join(page), f"/Resources << /Font << /F 3 0 R >> >> /Contents {len(objects) + 2} 0 R"
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] {rest} >>",
            f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        ]
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, text in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{text}\nendobj\n"
    end = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R {trailer} >>\nstartxref\n{len(body)}\n%%EOF\n"
    return (body + table + end).encode("cp1252")


def word(write):
    """`write` fills in a python-docx document."""
    document, saved = docx.Document(), io.BytesIO()
    write(document)
    document.save(saved)
    return saved.getvalue()
