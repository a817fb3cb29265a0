import pytest
from msgspec.structs import replace

from conformance.checking.kinds.base import quoted
from conformance.checking.kinds.texts import Informative, MaxLength, Pattern
from tests.checking.kinds.expecting import ASKED, asked, fails, on, passes, seen, slot
from tests.checking.kinds.observing import argument, prompt
from tests.checking.support import resource, tool


def test_a_quotation_is_one_line_of_a_hundred_characters_at_most():
    assert quoted("a  b") == "'a  b'"
    assert quoted(" a\n  b") == "'a b'"
    assert quoted("x" * 100) == f"'{'x' * 100}'"
    assert quoted("x" * 101) == f"'{'x' * 99}…'"


@pytest.mark.parametrize(
    ("name", "case", "value", "respelled"),
    [
        ("goFar", "", "goFar", "go_far"),
        ("a2B", "", "a2B", "a2_b"),
        ("2go", "", "2go", "find_service"),
        ("検索", "", "検索", "find_service"),
        ("", "", "", "find_service"),
        ("walk", "prefixed", "my_walk", "my_walk"),
    ],
)
def test_a_name_that_breaks_a_pattern(name, case, value, respelled):
    kind = Pattern(field="name", pattern="[a-z_]{1,6}", prefix="my_")
    values = {"value": f"'{value}'", "snake_case": f"'{respelled}'", "length": str(len(value))}
    assert seen(
        kind, "tool", tools=(on(7, tool(name, name_slot=slot(3))), tool("go"), on(9, tool(ASKED)))
    ) == [
        fails(case, 7, "tool#0", pattern="[a-z_]{1,6}", prefix="'my_'", **values),
        passes("tool#1"),
        asked(9, "tool#2"),
    ]


def described(*texts):
    return tuple(tool(description=text, description_slot=slot(7)) for text in texts)


def test_a_text_that_is_too_long():
    assert seen(MaxLength(max_characters=3), "tool", tools=described("abc", "abcd", None, ASKED)) == [
        passes("tool#0"),
        fails("", 7, "tool#1", length="4", max_characters="3", excess="'d'"),
        passes("tool#2"),
        asked(7, "tool#3"),
    ]


def test_a_text_that_says_too_little():
    missing = on(9, tool(description=None, description_slot=slot(7, "absent")))
    assert seen(
        Informative(min_columns=7),
        "tool",
        tools=(*described(" 検  b\n", "handle", "abc def", ASKED), missing),
    ) == [
        fails("short", 7, "tool#0", value="'検 b'", columns="4", min_columns="7"),
        fails("name", 7, "tool#1", value="'handle'", columns="6", min_columns="7"),
        passes("tool#2"),
        asked(7, "tool#3"),
        fails("missing", 9, "tool#4", value="''", columns="0", min_columns="7"),
    ]


@pytest.mark.parametrize(
    ("subject", "expected"),
    [
        ("tool", [passes("tool#0")]),
        ("prompt", [passes("prompt#0")]),
        ("argument", [asked(7, "tool#0/?"), passes("prompt#0/0")]),
        ("resource", [passes(f"resource#{rank}") for rank in range(4)]),
        ("template", [passes("resource#0"), asked(8, "resource#2")]),
    ],
)
def test_the_owners_of_a_text(subject, expected):
    fixed = resource("a://b", is_template=False)
    facts = {
        "tools": (on(7, tool(arguments=ASKED)),),
        "resources": (
            resource(),
            fixed,
            on(8, fixed, uri=ASKED),
            replace(fixed, uri=ASKED, uri_decides_kind=False),
        ),
        "prompts": (prompt(arguments=(argument(),)),),
    }
    assert seen(MaxLength(max_characters=99), subject, **facts) == expected


def test_a_description_that_repeats_the_uri_says_nothing():
    item = on(7, resource("shop://stock", description="Shop stock"))
    assert seen(Informative(min_columns=0), "resource", resources=(item,)) == [
        fails("name", 7, "resource#0", value="'Shop stock'", columns="10", min_columns="0")
    ]
