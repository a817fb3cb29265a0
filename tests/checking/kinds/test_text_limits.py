import pytest

from conformance.model.facts import Unknown
from conformance.model.spans import Slot, Span
from tests.checking.kinds.observing import observe, outline
from tests.checking.support import AT, tool

SLOT = Slot(Span("server.py", 7), "literal")


@pytest.mark.parametrize(
    ("name", "prefix", "status", "case"),
    [
        ("find-Service_2", "", "pass", ""),
        ("a" * 64, "", "pass", ""),
        ("a" * 59, "mcp__", "pass", ""),
        ("a" * 60, "mcp__", "fail", "prefixed"),
        ("a", "mcp.", "fail", "prefixed"),
        *((name, "mcp__", "fail", "") for name in ("a" * 65, "a.b", "é", "a\n", "")),
    ],
)
def test_portable_names(name, prefix, status, case):
    seen = observe("tool-name-portable", {"prefix": prefix}, tools=(tool(name),))
    assert outline(seen) == [("tool#0", status, case)]


def test_the_name_is_shown_as_the_client_sends_it():
    [seen] = observe("tool-name-portable", {"prefix": "x."}, tools=(tool("find"),))
    assert seen.location == AT
    assert seen.values == {
        "value": "'x.find'",
        "pattern": "[A-Za-z0-9_-]{1,64}",
        "snake_case": "'x_find'",
        "length": "6",
        "prefix": "'x.'",
    }


def test_length_counts_characters():
    texts = (None, "é" * 2048, "é" * 2048 + "z", Unknown("f()"))
    seen = observe(
        "description-length", tools=tuple(tool(description=t, description_slot=SLOT) for t in texts)
    )
    assert outline(seen) == [
        ("tool#0", "pass", ""),
        ("tool#1", "pass", ""),
        ("tool#2", "fail", ""),
        ("tool#3", "unknown", "unknown-value"),
    ]
    assert seen[2].values == {"length": "2049", "max_characters": "2048", "excess": "'z'"}
    assert seen[2].location == seen[3].location == SLOT.span
