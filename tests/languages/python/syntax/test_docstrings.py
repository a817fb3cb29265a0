import random

import pytest

from conformance.languages.python.syntax.docstrings import split_plain, split_with_griffe

PROSE = ["Find it.", "", "Note:", "Note: slow", "Args:", "Returns:", "- a", "---", ":param a: b", "Été  "]
ODD = [
    "```",
    "    indented",
    " ",
    "a\tb",
    "a\rb",
    "a\x0cb",
    "        more",
    "    a (int): b",
    "    a:",
    "    a:  b",
]
ENTRIES = ["    a: First", "    b: Such as: this ", "    a: Again", "    é_1: ```", "    Note: x"]
ENDINGS = ["", "\n", "\n\nReturns:\n    The list", "\n\nReturns:\n    a: b\n    c", "\n\nMore prose."]


def test_the_usual_shape_is_read_without_griffe():
    text = "Find it.\n\nQuickly.\n\nArgs:\n    name: Such as: this\n\nReturns:\n    The record"
    assert split_plain(text) == ("Find it.\n\nQuickly.", {"name": "Such as: this"})


@pytest.mark.parametrize("any_section_ends_prose", [False, True])
def test_the_short_cut_agrees_with_griffe(any_section_ends_prose):
    chance, taken = random.Random(0), 0
    for _ in range(3000):
        prose = chance.choices(PROSE * 4 + ODD, k=chance.randint(1, 4))
        entries = chance.choices(ENTRIES * 8 + ODD, k=chance.randint(1, 3))
        text = "\n".join([*prose, "", "Args:", *entries]) + chance.choice(ENDINGS)
        if parts := split_plain(text):
            taken += 1
            assert parts == split_with_griffe(text, any_section_ends_prose), text
    assert taken > 300
