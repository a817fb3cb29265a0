"""`inspect --format mcp`."""

import json

import pytest
from click.testing import CliRunner
from mcp import types

from conformance.cli import main
from tests.samples.locations import FASTMCP, QUARKUS, SPRING


def inspect(path, *options):
    return CliRunner().invoke(main, ["inspect", str(path), "--format", "mcp", *options])


@pytest.mark.parametrize("sample", [QUARKUS, SPRING, FASTMCP], ids=lambda path: path.name)
def test_the_listings_are_valid_results(sample):
    document = json.loads(inspect(sample).stdout)
    tools = {tool.name: tool for tool in types.ListToolsResult.model_validate(document).tools}
    assert tools["search_services"].input_schema["required"] == ["keyword", "max_tier"]
    (template,) = types.ListResourceTemplatesResult.model_validate(document).resource_templates
    assert template.uri_template == "service://{name}"
    assert len(types.ListPromptsResult.model_validate(document).prompts[0].arguments) == 2
    assert types.ListResourcesResult.model_validate(document).resources == []


def test_what_is_unknown_is_left_out_and_said(tmp_path):
    (tmp_path / "A.java").write_text("""import io.quarkiverse.mcp.server.Tool;
        class A { @Tool(description = Far.TEXT) String one() { return ""; }
                  @Tool(name = Far.NAME) String two() { return ""; } }""")
    result = inspect(tmp_path)
    document = json.loads(result.stdout)
    (tool,) = document["tools"]
    assert "description" not in tool
    assert tool["_meta"] == {"mcp-conformance/unknown": ["description"]}
    assert len(document["_meta"]["mcp-conformance/unlisted"]["tools"]) == 1
    assert "one: unknown, so left out: description" in result.stderr
    assert "1 not listed" in result.stderr


def test_one_of_several_servers_must_be_chosen(tmp_path):
    for name in ("a", "b"):
        tool = f"@io.quarkiverse.mcp.server.Tool String {name}() {{ return null; }}"
        (tmp_path / f"{name}.java").write_text(f"//DEPS x:y:1\nclass {name} {{ {tool} }}")
    refused = inspect(tmp_path)
    assert (refused.exit_code, refused.stdout) == (2, "")
    assert "--server" in refused.stderr
    assert inspect(tmp_path, "--server", "c").exit_code == 2
    assert [tool["name"] for tool in json.loads(inspect(tmp_path, "--server", "b").stdout)["tools"]] == ["b"]
