"""A bundle that is not minified is read without its libraries."""

from pathlib import Path

import pytest

from conformance.checking import load_settings
from conformance.checking.engine import check_sources, read_path
from conformance.languages import open_tree, read
from conformance.model.errors import NoServerError
from tests.shop import fill

LIBRARIES = """\
// ../node_modules/zod/v3/external.js
var external_exports = {};
__export(external_exports, { string: () => stringType });

// ../node_modules/@modelcontextprotocol/sdk/dist/esm/server/mcp.js
var McpServer2 = class {
  tool(name) { console.log("é", "tools/list"); this.server.registerTool("of_the_sdk", {}, name); }
};

// ../node_modules/@modelcontextprotocol/sdk/dist/esm/server/stdio.js
var StdioServerTransport = class {
  async start() { this._stdin.on("data", this._ondata); }
};
"""
OWN = """
// src/index.ts
var server = new McpServer2({ name: "shop", version: "1" });
server.tool("greet", "Greets a visitor.", { who: external_exports.string() }, async ({ who }) => {
  console.log(who);
  return { content: [] };
});
await server.connect(new StdioServerTransport());
"""
BULK = "  // a long library\n" * 60_000


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def publish(text):
    fill(Path(), {"package.json": '{"name": "shop", "bin": "dist/a.js"}', "dist/a.js": text})


@pytest.mark.parametrize("bulk", ["", BULK], ids=["small", "large"])
def test_only_its_own_code_is_listed_and_accused(bulk):
    text = LIBRARIES + bulk + OWN
    publish(text)
    (server,) = read_path(".")[1].servers
    assert [(it.name, [each.name for each in it.arguments]) for it in server.tools] == [("greet", ["who"])]
    findings = check_sources(["."], load_settings("recommended")).findings
    errors = [(it.rule, it.location.line) for it in findings if it.severity == "error"]
    assert errors == [("stdout-on-stdio", text.splitlines().index("  console.log(who);") + 1)]


def test_its_own_code_may_still_be_too_large():
    publish(LIBRARIES + OWN + BULK)
    with pytest.raises(NoServerError, match="very large bundle"):
        read_path(".")


@pytest.mark.parametrize(("name", "is_refused"), [("most", True), ("stringType", False)])
def test_a_name_is_unbound_only_if_the_libraries_lack_it_too(name, is_refused):
    publish(f"{LIBRARIES}{OWN}var limit = {name};\n")
    [server] = read(open_tree(Path())).servers
    assert [it.name for it in server.failures] == [name] * is_refused
