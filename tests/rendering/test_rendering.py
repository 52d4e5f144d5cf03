import html
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from upheld import Case, Claim, Decision, Evidence, Label, Reason, Result, Tier, render_html, render_text
from upheld.domain.result import Fault
from upheld.rendering.scripts import direction, unescaped


def contradicted(answer, source, name="repairs", faults=()):
    case = Case(id=name, question=name, answer=answer, sources=[{"id": name, "text": source}])
    claim = Claim(
        text=answer,
        start=0,
        end=len(answer),
        label=Label.CONTRADICTED,
        confidence=0.98,
        risk=0.99,
        tier=Tier.NLI,
        reason=Reason.VALUE_MISMATCH,
        evidence=(Evidence(source_id=name, start=0, end=len(source)),),
        faults=faults,
    )
    return case, Result(id=name, decision=Decision.BLOCKED, risk=0.99, abstained=False, checker="c1", claims=(claim,))


REPAIRS = contradicted("Repairs take 2 days.", "Repairs take 6 days.", faults=(Fault(start=13, end=14),))


def test_text_spells_out_the_verdict_the_fault_and_the_evidence():
    assert render_text(*REPAIRS).splitlines() == [
        "BLOCKED  repairs  risk 0.99",
        "    question      repairs",
        "  ✗ contradicted  Repairs take 2 days.",
        '                  a value differs from the source: "2"',
        "                  [repairs] Repairs take 6 days.",
    ]


def test_colour_adds_nothing_but_colour():
    colored = render_text(*REPAIRS, color=True)
    assert "\x1b[31m" in colored
    assert re.sub(r"\x1b\[[\d;]*m", "", colored) == render_text(*REPAIRS, color=False)


@settings(derandomize=True, deadline=None)
@given(st.text(st.sampled_from("a \n\r\x1b\x07\x08\x85\x9b\u2028\u202e[]/"), min_size=1))
def test_users_text_cannot_start_a_line_or_steer_the_terminal(text):
    lines = render_text(*contradicted(text, text, text), color=False).splitlines()
    assert len(lines) == 5
    assert all(line.isprintable() for line in lines)


def test_a_page_shows_markup_as_text_and_loads_nothing():
    markup = '<script>alert(1)</script><img src="x"> {{ 7 * 7 }}'
    page = render_html(*contradicted(markup, markup, markup))
    assert not re.search("<script|<img|<link|url\\(", page)
    assert html.unescape(page).count(markup) == 6


def test_a_page_of_many_counts_them_and_marks_the_fault():
    case, result = REPAIRS
    page = render_html([case] * 3, [result] * 3)
    assert page.count("Repairs take <b>2</b> days.") == 3
    assert "<strong>3</strong>" in page


def test_cases_and_results_must_pair_up():
    case, result = REPAIRS
    with pytest.raises(ValueError, match="zip"):
        render_html([case, case], [result])


@pytest.mark.parametrize(
    ("text", "expected"),
    [("ORD-7 تم شحنه إلى دبي", "rtl"), ("It ships to دبي today.", "auto"), ('{"a": "تم شحنه إلى دبي"}', "auto")],
)
def test_text_runs_the_way_of_most_of_its_letters(text, expected):
    assert direction(text) == expected


def test_only_escaped_letters_in_json_are_spelled():
    assert unescaped(r'{"a": "\u4e2d\ud842\udfb7"}') == '{"a": "中𠮷"}'
    for kept in (r"Write \u4e2d for it.", r'{"a": "\\u4e2d \u0022 \u202e \ud842"}'):
        assert unescaped(kept) == kept
