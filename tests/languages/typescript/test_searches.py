import re

from conformance.languages.typescript.syntax.searches import mentions, whole_word
from conformance.model.spans import Edit
from conformance.source.tree import Tree


def test_a_whole_word_is_no_part_of_a_longer_name():
    text = "a$ $a$ _a$ a$b a$a$ x.a$"
    assert [it.start() for it in re.finditer(whole_word("a$"), text)] == [0, len(text) - 2]


def test_an_edited_file_is_searched_again():
    file = Tree.of({"a.ts": "one"}).files["a.ts"]
    assert not mentions(file, "two")
    assert mentions(file.edited([Edit(file.span(0, 3), "two")]), "two")
