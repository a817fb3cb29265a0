"""What was not checked is said, and is never taken for a pass."""

from pathlib import Path

import pytest
from msgspec.structs import replace

from conformance.checking import load_settings
from conformance.checking.engine import check_sources, read_path
from conformance.checking.settings import Flags, settings_for
from conformance.model.errors import NoServerError
from conformance.model.facts import Unknown
from conformance.report.check import text
from conformance.report.check.remarks import remarks
from tests.checking.support import check, server, settings, tool

SERVER = '''import os
from fastmcp import FastMCP
mcp = FastMCP("shop")
{comment}
@mcp.tool(name={name})
def ping() -> str:
    """Tell whether the service is reachable."""
    return "pong"
'''
UNREAD = "go/go.mod declares github.com/mark3labs/mcp-go, an MCP SDK for Go that is not read"


def write(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(content)


@pytest.fixture(autouse=True)
def _projects(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("py/server.py", SERVER.format(name="'ping'", comment=""))
    write("go/go.mod", "require github.com/mark3labs/mcp-go v0.4.0\n")


@pytest.mark.parametrize(
    ("profile", "strict", "status"),
    [
        ("minimal", True, 0),
        ("default", True, 0),
        ("recommended", False, 0),
        ("recommended", True, 1),
        ("all", True, 1),
    ],
)
def test_an_unread_sdk_fails_only_a_strict_run_of_a_profile_that_asks(profile, strict, status):
    using = load_settings(profile, strict=strict)
    report = check_sources(["."], using)
    [notice] = report.notices
    assert (notice.kind, notice.location.path, report.exit_status) == ("unread-sdk", "go/go.mod", status)
    assert notice.message.startswith(UNREAD)
    assert [each.blocks for each in remarks(report, using)] == [bool(status)]


def test_the_refusal_of_a_path_names_its_unread_sdk():
    with pytest.raises(NoServerError, match=f"no MCP server found: .*; {UNREAD}$"):
        check_sources(["go"], settings("default"))
    with pytest.raises(NoServerError, match=UNREAD):
        read_path("go")


def test_a_folder_of_many_projects_names_it_once():
    for rank in range(21):
        write(f"many/p{rank}/pyproject.toml", "")
    write("many/p0/server.py", SERVER.format(name="'ping'", comment=""))
    write("many/p1/web/package.json", '{"dependencies": {"fastmcp": "3"}}')
    report = check_sources(["many"], settings("default"), jobs=1)
    assert [each.location.path for each in report.notices] == ["many/p1/web/package.json"]


@pytest.mark.parametrize("way", ["baseline", "comment", "selection"])
@pytest.mark.parametrize("strict", [False, True])
def test_a_server_with_no_named_tool_never_passes(way, strict):
    comment = "# mcp-conformance: ignore[tool-name-portable] set by the host" * (way == "comment")
    write("py/server.py", SERVER.format(name="os.environ['NAME']", comment=comment))
    rule = "source-parses" if way == "selection" else "tool-name-portable"
    using = settings_for("py", Flags(select=(rule,), strict=strict))
    report = check_sources(["py"], using, write_baseline="accepted.json" if way == "baseline" else None)
    assert (report.findings, report.verdict, report.servers[0].verdict) == ((), "incomplete", "incomplete")
    assert report.exit_status == strict
    assert "unknown[unnamed-tools]: none of the tools of server 'shop'" in text.render(report, using)


def test_one_named_tool_or_none_at_all_may_pass():
    using = replace(settings("default"), rules={"source-parses": settings("default").rules["source-parses"]})
    for tools in ((), (tool(), tool(Unknown("name")))):
        report = check(server(tools=tools), using=using)
        assert (report.verdict, report.notices) == ("pass", ())
