import pytest
from markdown_it import MarkdownIt

from conformance.report.markdown import code_span


@pytest.mark.parametrize("text", ["plain", "a `b` c", "`a", "a``", " a ", "[a](b) @c <i>"])
def test_a_code_span_shows_its_text_as_it_is(text):
    (span,) = MarkdownIt().parseInline(code_span(text))[0].children
    assert (span.type, span.content) == ("code_inline", text)
