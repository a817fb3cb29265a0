"""Standard output, personal paths and SDK ranges."""

import pytest
from msgspec.structs import replace

from conformance.checking.kinds.base import Scope
from conformance.checking.kinds.stdout import QuietStdout
from conformance.checking.kinds.versions import Change
from conformance.model.code import Call
from conformance.model.facts import Dependency, Requirement, SdkUse, Stdio, Unknown
from conformance.model.spans import Span
from tests.checking.support import AT, BROKEN, call, code, server, settings

HERE = Span("server.py", 7)
PRINT = Call("external", "builtins.print", HERE, stdout="written")
JAVA_PRINT = "java.lang.System.out.println"
PASS = [("pass", "", {}, None)]
UNREAD = [("unknown", "unread", {"source": "other.py"}, None)]


def seen(rule, **fields):
    found = list(settings("default").rules[rule].check.observe(Scope(server(**fields), "server")))
    assert all(it.subject.label == "catalogue" for it in found)
    return [(it.status, it.case, it.values, it.location) for it in found]


def handler_with(*calls, **others):
    built = code({"adapter.handle": []} | others)
    built.functions["adapter.handle"] = replace(built.functions["adapter.handle"], calls=calls)
    return built


def test_stdout_verdicts():
    def of(*calls, certain=True, **fields):
        return seen("stdout-on-stdio", stdio=Stdio(certain=certain, early_calls=calls), **fields)

    doubt = [("unknown", "stdout", {"source": "'builtins.print'"}, HERE)]
    assert of() == of(replace(PRINT, stdout="")) == PASS
    assert of(PRINT, PRINT) == [("fail", "", {"callee": "builtins.print"}, HERE)]
    assert of(PRINT, certain=False) == of(replace(PRINT, stdout="perhaps")) == doubt
    assert of(certain=False) == seen("stdout-on-stdio", code=handler_with(PRINT)) == []
    assert of(problems=(BROKEN,)) == UNREAD


@pytest.mark.parametrize(
    ("callee", "stdout", "language", "may_write", "expected"),
    [
        ("store.find", "", "python", True, "fail"),
        ("store.find", "", "python", False, "pass"),
        ("store.find", "diverted", "python", True, "pass"),
        ("store.init", "", "python", True, "pass"),
        ("store.init", "", "java", True, "fail"),
    ],
)
def test_what_handlers_reach(callee, stdout, language, may_write, expected):
    body = [callee, call(JAVA_PRINT)]
    built = handler_with(Call("project", callee, HERE, stdout=stdout), **{callee: body})
    stdio = Stdio(certain=True, handlers_may_write=may_write)
    assert [it[0] for it in seen("stdout-on-stdio", code=built, stdio=stdio, language=language)] == [expected]


@pytest.mark.parametrize(("language", "expected"), [("java", "fail"), ("python", "pass")])
def test_an_adapters_initialiser(language, expected):
    built = handler_with(**{"adapter.init": [call(JAVA_PRINT)]})
    assert seen("stdout-on-stdio", code=built, stdio=Stdio(certain=True), language=language)[0][0] == expected


def opening(*texts, callee="builtins.open", **fields):
    return seen("absolute-data-path", code=handler_with(Call("external", callee, HERE, (), texts)), **fields)


@pytest.mark.parametrize(
    "path",
    ["/home/x/a", "/Users/x/a", "C:\\Users\\x", "d:/tp/a", "file:///home/x/a", "jdbc:sqlite:/home/x/a.db"],
)
def test_personal_paths(path):
    expected = [("fail", "", {"path": f"'{path}'", "callee": "builtins.open"}, HERE)]
    assert opening("r", path) == opening(path, source_texts=("", f'"{path}"')) == expected
    assert opening(path, callee="sqlite3.connect")[0][0] == "fail"
    assert opening(path, callee="pathlib.Path.write_text")[0][0] == "fail"
    assert opening("a", path, callee="pathlib.Path.write_text") == PASS
    assert opening("a", path, callee="sqlite3.connect.execute") == PASS
    assert opening(path, callee="httpx.get") == opening(path, source_texts=('"http://x"',)) == PASS


@pytest.mark.parametrize(
    "path",
    ["/etc/a", "/data/home/x", "home/x/a", "/home/app/a", "/Users/Shared/a", "C:\\WINDOWS\\a", "/home/"],
)
def test_system_paths(path):
    assert opening(path) == PASS
    assert opening(path, problems=(BROKEN,)) == UNREAD


def ranged(use, *declared, **fields):
    listed = tuple(Dependency(name=name, version=version, location=AT) for name, version in declared)
    requirement = Requirement(expected="mcp", manifest=AT, declared=listed)
    return seen("sdk-version-range", requirement=requirement, sdk_uses=(SdkUse(use, HERE),), **fields)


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
        seen("sdk-version-range", requirement=Requirement(expected="", manifest=AT, declared=Unknown())) == []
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
        QuietStdout(writers=("a{",))
    with pytest.raises(ValueError, match="not a valid name pattern"):
        Change(dependency=("mcp",), version="2", removed=("a{",))
