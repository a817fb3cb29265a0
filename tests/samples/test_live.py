"""The samples really run, and serve what `inspect` reads in their sources."""

import json
import shutil

import pytest
from click.testing import CliRunner
from mcp import StdioServerParameters

from conformance.cli import main
from tests import live
from tests.languages.typescript import node
from tests.samples.inspecting import inspected
from tests.samples.locations import FASTMCP, FLAWED, QUARKUS, SPRING, TYPESCRIPT


async def use_everything(client):
    owner = await client.call_tool("get_owner", {"name": "billing"})
    assert owner.content[0].text == "payments"
    record = await client.read_resource("service://search")
    assert json.loads(record.contents[0].text)["team"] == "storefront"
    found = await client.call_tool("search_services", {"keyword": "Invoices", "max_tier": 2})
    assert "billing" in found.content[0].text
    assert not any("mailer" in content.text for content in found.content)
    absent = await client.call_tool("find_service", {"name": "ledger"})
    assert absent.is_error
    assert "No service is named 'ledger'" in absent.content[0].text
    notice = await client.get_prompt("draft_incident_notice", {"service": "billing", "symptom": "timeouts"})
    assert "timeouts" in notice.messages[0].content.text
    return await live.served(client)


def test_the_python_sample_serves_what_inspect_reads():
    assert live.ask(live.python_server(FASTMCP / "server.py"), use_everything) == inspected(FASTMCP)


@pytest.mark.java
@pytest.mark.parametrize(
    ("sample", "start"),
    [(QUARKUS, live.quarkus_server), (SPRING, live.spring_server)],
    ids=["quarkus", "spring"],
)
def test_a_java_sample_serves_what_inspect_reads(sample, start, tmp_path):
    async def use(client):
        return await use_everything(client), (await client.list_tools()).tools

    listings, tools = live.ask(start(sample, tmp_path), use)
    assert listings == inspected(sample)
    printed = CliRunner().invoke(main, ["inspect", str(sample), "--format", "mcp"], catch_exceptions=False)
    read = {tool["name"]: tool["inputSchema"] for tool in json.loads(printed.stdout)["tools"]}
    schemas = {tool.name: tool.input_schema for tool in tools}
    assert read == schemas


@pytest.mark.download
def test_the_typescript_sample_serves_what_inspect_reads(tmp_path):
    copy = shutil.copytree(TYPESCRIPT, tmp_path / "copy", ignore=shutil.ignore_patterns("node_modules"))
    node.link(copy, node.pinned(json.loads((copy / "package.json").read_text())))
    built = node.tsc(copy)
    assert built.returncode == 0, built.stdout
    server = StdioServerParameters(command="node", args=[str(copy / "dist/server.js")])
    assert live.ask(server, use_everything) == inspected(TYPESCRIPT)


def test_the_flawed_sample_runs_too():
    async def use(client):
        owner = await client.call_tool("get_owner", {"name": "billing"})
        assert owner.content[0].text == "payments"
        return await live.served(client)

    assert live.ask(live.python_server(FLAWED / "server.py"), use) == inspected(FLAWED)
