import pytest
from hypothesis import given
from hypothesis import strategies as st

from conformance.checking.columns import columns
from conformance.model.spans import Span
from conformance.report.check.excerpt import Excerpt, excerpt


def shown(before, marked, after, width=40):
    span = Span("a", 1, len(before) + 1, 1, len(before + marked) + 1)
    return excerpt(before + marked + after, span, width)


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        (("\tx = ", "name", ";"), Excerpt("    x = name;", 8, 4)),
        (("服务 ", "名", ""), Excerpt("服务 名", 5, 2)),
        (("\x1b[2J", "\u202e", ""), Excerpt("\\x1b[2J\\u202e", 7, 6)),
        (("a" * 500, "name", "b" * 500), Excerpt(f"…{'a' * 12}name{'b' * 22}…", 13, 4)),
    ],
)
def test_the_underline_sits_under_the_span(parts, expected):
    assert shown(*parts) == expected


@given(*[st.text("a服\t\x1b ", max_size=80)] * 3)
def test_any_line_fits(before, marked, after):
    text = shown(before, marked, after).text
    assert columns(text) <= 40
    assert text.isprintable()
