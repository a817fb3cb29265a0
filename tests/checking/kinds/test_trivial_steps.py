"""Each way of being trivial at its boundary, under a vocabulary small enough to read here."""

import pytest

from conformance.checking.columns import columns
from conformance.checking.kinds.trivial import Vocabulary, triviality, words

VOCABULARY = Vocabulary(
    markers=("todo",),
    chores=("fill",),
    placeholders=("not done", "not done yet"),
    dummy_openings=("lorem ipsum",),
    dummy_endings=("goes here",),
    filler=("stuff",),
    stop_words=("the", "of", "to"),
)


@pytest.mark.parametrize(
    ("text", "width"),
    [
        ("ab", 2),
        ("é", 1),
        ("e\u0301", 1),
        ("1\u20e3", 1),
        ("a\u200b", 1),
        ("検", 2),
        ("\uff21", 2),
        ("\uff71", 1),
    ],
)
def test_columns(text, width):
    assert columns(text) == width


def test_words():
    assert words("getHTTPServer2Go_là-bàs") == ("get", "http", "server2", "go", "la", "bas")
    assert words("a\u036fb") == ("ab",)


@pytest.mark.parametrize(
    ("text", "name", "fault"),
    [
        (" \u200b\n", "go", "blank"),
        ("...", "go", "placeholder"),
        ("Lorem ipsum dolor", "go", "placeholder"),
        ("todo", "go", "placeholder"),
        ("todo fill whatever", "go", "placeholder"),
        ("todo: whatever", "go", "placeholder"),
        ("todo: whatever", "todo", None),
        ("TODO: whatever", "todo", "placeholder"),
        ("todo: open, done: closed", "go", None),
        ("todo lists", "go", None),
        ("not done yet", "go", "placeholder"),
        ("the tool not done not done stuff fill", "go", "placeholder"),
        ("not done orders", "go", None),
        ("go goes here", "go_goes_here", "placeholder"),
        ("money goes here", "go", None),
        ("TODO. Walks far.", "go", None),
        ("TODO. Ab", "go", "placeholder"),
        ("a\nb", "go", None),
        ("ab", "go", "short"),
        ("+ /", "go", None),
        ("aaaa", "go", None),
        ("aaaaa", "go", "filler"),
        ("aaa aa", "go", "filler"),
        ("11111", "go", None),
        ("the stuff", "go", "filler"),
        ("of the", "go", "filler"),
        ("tool", "go", "filler"),
        ("Finds the boxes", "find_box", "name"),
        ("cities", "city", "name"),
        ("city", "cities", "name"),
        ("ids", "id", "name"),
        ("as of", "a", None),
        ("user name", "username", "name"),
        ("username", "user_name", "name"),
        ("find tool", "find", "name"),
        ("the find box tool", "find_box", "name"),
        ("Tool to find", "find", "name"),
        ("The tool finds boxes", "find_box", "name"),
        ("Tool name", "name", None),
        ("Name of the tool", "name", None),
        ("Quickly find boxes", "find_box", None),
    ],
)
def test_triviality(text, name, fault):
    assert triviality(text, (name,), VOCABULARY, ("tool",), 3) == fault
