"""Where a part of a docstring is written."""

import pytest

from tests.languages.python.support import server_of, tree_of


@pytest.mark.parametrize(
    ("docstring", "written"),
    [
        ("Find it.\n\n    Args:\n        a: The name", "The name"),
        ("Find it.\n\n    Args:\n        a: The\n            name  \n    ", "The\n            name"),
        ("The name is asked.\n\n    Args:\n        a: The name", "The name"),
        ("ByThe name\n\n    Args:\n        a: The name", "The name"),
        ("Thename\n\n    Args:\n        a: The name", "The name"),
        ("The name\n\n    Args:\n        a: The name", None),
        ("Find it.\n\n    Args:\n        a: The n\\x61me", None),
    ],
)
def test_a_description_has_a_slot_if_its_words_end_just_one_line(docstring, written):
    source = f'@mcp.tool\ndef find(a: str):\n    """{docstring}"""\n'
    slot = server_of(source).tools[0].arguments[0].description_slot
    assert (slot and tree_of(source).at("server.py").excerpt(slot.span)) == written
