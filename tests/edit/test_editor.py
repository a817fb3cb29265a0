import pytest

from conformance.edit.editor import continued, deletion, fresh_name
from tests.edit.marked import PYTHON, opened, shown


@pytest.mark.parametrize(
    ("source", "expected"),
    [("a\n «b\nc» \nd", "a\nd"), ("a«b»\nd", "a\nd"), ("«b»c\nd", "c\nd"), ("a\n «b»", "a\n ")],
)
def test_a_deletion_takes_the_lines_that_it_empties(source, expected):
    file, [span] = opened(PYTHON, source)
    assert shown(file, deletion(file, span)) == expected


def test_continued_code_keeps_its_own_indentation():
    assert continued("\n a\n  b\n", "\t") == " a\n\t  b"


def test_a_fresh_name_is_in_the_file_in_no_case():
    assert fresh_name(opened(PYTHON, "MUTANT = Mutant1")[0]) == "mutant2"
