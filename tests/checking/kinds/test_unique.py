import pytest
from msgspec.structs import replace

from conformance.checking.kinds.unique import UniqueName
from conformance.model.facts import Unknown
from conformance.model.spans import Span
from tests.checking.kinds.expecting import ASKED, asked, doubts, fails, on, seen
from tests.checking.kinds.observing import observe, outline, prompt
from tests.checking.support import tool


@pytest.mark.parametrize(
    ("presences", "statuses"),
    [
        ("served shadowed", "fail fail"),
        ("served off", "pass"),
        ("conditional", "pass"),
        ("served conditional", "pass unknown"),
        ("conditional conditional", "unknown unknown"),
        ("shadowed conditional served", "fail unknown fail"),
    ],
)
def test_only_namesakes_that_are_surely_declared_are_accused(presences, statuses):
    tools = (*(tool(presence=each) for each in presences.split()), tool("Find_service"))
    assert [seen.status for seen in observe("tool-name-unique", tools=tools)] == [*statuses.split(), "pass"]


def test_each_points_at_the_others():
    tools = tuple(replace(tool("a"), location=Span("s.py", line)) for line in (1, 2, 3))
    seen = observe("tool-name-unique", tools=tools)[1]
    assert (seen.subject.key, seen.values) == ("tool#1", {"value": "'a'", "others": "s.py:1, s.py:3"})


def test_doubts_name_their_cause():
    tools = (tool(Unknown("f()")), tool(Unknown("f()")), tool("a"), tool("a", presence="conditional"))
    seen = observe("tool-name-unique", tools=tools)
    assert outline(seen) == [
        ("tool#0", "unknown", "unknown-value"),
        ("tool#1", "unknown", "unknown-value"),
        ("tool#2", "pass", ""),
        ("tool#3", "unknown", "conditional"),
    ]
    assert (seen[0].values, seen[3].values) == ({"source": "'f()'"}, {"source": "'a'"})


def test_tools_and_prompts_have_names_of_their_own():
    declared = {"tools": (tool("a"),), "prompts": (prompt("a"), prompt("a"))}
    assert outline(observe("tool-name-unique", **declared)) == [("tool#0", "pass", "")]
    assert [seen.status for seen in observe("tool-name-unique", subject="prompt", **declared)] == ["fail"] * 2


def test_namesakes_point_at_each_other():
    tools = (
        *(on(number, tool("a")) for number in (3, 4, 5)),
        tool("a", presence="conditional"),
        tool("a", presence="off"),
        tool(ASKED),
    )
    assert seen(UniqueName(), "tool", tools=tools) == [
        fails(key="tool#0", value="'a'", others="server.py:4, server.py:5"),
        fails(key="tool#1", value="'a'", others="server.py:3, server.py:5"),
        fails(key="tool#2", value="'a'", others="server.py:3, server.py:4"),
        doubts("conditional", "'a'", key="tool#3"),
        asked(key="tool#5"),
    ]
