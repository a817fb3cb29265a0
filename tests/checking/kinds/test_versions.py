import pytest

from conformance.checking.kinds.base import Scope
from conformance.checking.kinds.versions import Change, VersionRange
from conformance.model.facts import Dependency, Requirement, SdkUse, Unknown
from conformance.model.spans import Span
from tests.checking.kinds.expecting import fails, line, passes, seen
from tests.checking.support import AT, server, settings


def removed(declared):
    return fails("", 7, name="sdk.Old", declared=declared, version="2")


def added(declared, case="added"):
    return fails(case, 8, name="sdk.New", declared=declared, version="2")


@pytest.mark.parametrize(
    ("declared", "expected"),
    [
        ([("sdk", "")], [removed("'sdk'"), added("'sdk'")]),
        ([("other", ""), ("sdk", ">=2")], [removed("'sdk >=2'"), passes()]),
        ([("sdk", ">=1"), ("sdk", "<2")], [passes(), added("'sdk >=1'", "absent")]),
        ([("sdk", ""), ("bundle", "")], []),
        ([("other", "")], []),
    ],
)
def test_a_range_across_a_change(declared, expected):
    change = Change(
        dependency=("sdk",),
        version="2",
        added=("sdk.New",),
        removed=("sdk.Old",),
        unless_declared=("bundle",),
    )
    dependencies = tuple(Dependency(name=name, version=version, location=AT) for name, version in declared)
    facts = {
        "requirement": Requirement(expected="sdk", manifest=AT, declared=dependencies),
        "sdk_uses": (SdkUse("sdk.Old", line(7)), SdkUse("sdk.New", line(8))),
    }
    assert seen(VersionRange(changes=(change,)), **facts) == expected


HERE = Span("server.py", 7)
PASS = [("pass", "", {}, None)]


def judged(rule, **fields):
    found = settings("default").rules[rule].check.observe(Scope(server(**fields), "server"))
    return [(it.status, it.case, it.values, it.location) for it in found]


def ranged(use, *declared, **fields):
    listed = tuple(Dependency(name=name, version=version, location=AT) for name, version in declared)
    requirement = Requirement(expected="mcp", manifest=AT, declared=listed)
    return judged("sdk-version-range", requirement=requirement, sdk_uses=(SdkUse(use, HERE),), **fields)


OLD, NEW = "mcp.server.fastmcp.FastMCP", "mcp.server.mcpserver.MCPServer"


@pytest.mark.parametrize(
    ("version", "lacking"),
    [
        *((it, [OLD, NEW]) for it in ("", ">=1.9", ">=1,<3", ">=1,<2.1", ">=1,!=1.5")),
        *((it, [NEW]) for it in (">=1.9,<2", "<2.0.0", "==1.9.*", "~=1.9", "^1.2", "<=1.30")),
        *((it, [OLD]) for it in (">=2", "==2.4.1", ">=2.0.0b1")),
        ("@ git+file", []),
    ],
)
def test_python_ranges(version, lacking):
    assert [
        use for use in (OLD, NEW) if any(it[0] == "fail" for it in ranged(use, ("mcp", version)))
    ] == lacking


@pytest.mark.parametrize(
    ("version", "fails"),
    [
        ("1.1.8", True),
        ("2.0.0-M2", True),
        ("2.0.0-M3", False),
        ("[1.1,)", True),
        ("[2.0.0,3)", False),
        ("", False),
    ],
)
def test_java_ranges(version, fails):
    found = ranged(
        "org.springframework.ai.mcp.annotation", ("org.springframework.ai:x", version), language="java"
    )
    assert any(it[0] == "fail" for it in found) == fails


def test_what_a_range_finding_says():
    values = {"name": OLD, "declared": "'mcp'", "version": "2.0.0a1"}
    assert ranged(OLD, ("mcp", "")) == [("fail", "", values, HERE), *PASS]
    assert ranged(NEW, ("mcp", "")) == [*PASS, ("fail", "added", values | {"name": NEW}, HERE)]
    assert ranged(OLD, ("mcp", ""), ("mcp", "<2")) == ranged(NEW, ("mcp", ""), ("mcp", ">=2")) == PASS * 2
    assert ranged(OLD, ("other", "")) == []
    assert (
        judged("sdk-version-range", requirement=Requirement(expected="", manifest=AT, declared=Unknown()))
        == []
    )


def test_fastmcp_decides_which_sdk_is_installed():
    values = {"name": OLD, "declared": "'fastmcp >=2'", "version": "4.0.0a1"}
    assert ranged(OLD, ("fastmcp", ">=2")) == [("fail", "", values, HERE), *PASS]
    assert ranged(OLD, ("mcp", ""), ("fastmcp", ""))[0][0] == "fail"
    assert (
        ranged(OLD, ("mcp", ""), ("fastmcp", "<4")) == ranged(OLD, ("mcp", "<2"), ("fastmcp", "")) == PASS * 2
    )
    assert ranged(NEW, ("fastmcp", ">=4")) == PASS * 2


def test_malformed_patterns_are_refused():
    with pytest.raises(ValueError, match="not a valid name pattern"):
        Change(dependency=("mcp",), version="2", removed=("a{",))
