from pathlib import Path

from conformance.checking.manual import load_manual
from conformance.report.rules.markdown import reference_page


def test_the_reference_is_current():
    page = Path(__file__).parents[3] / "docs/reference/rules.md"
    assert page.read_text("utf-8") == reference_page(load_manual()), "run `make docs`"
