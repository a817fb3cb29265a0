"""Names that nothing binds, and promises given as replies."""

import pytest

from conformance.languages import read
from conformance.source.tree import Tree

HEAD = """import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
const server = new McpServer({ name: "shelf", version: "1" });
"""
LOAD = "async function load() { return 'a'; }\n"


def server_of(code):
    [server] = read(Tree.of({"server.ts": HEAD + code})).servers
    return server


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ('server.tool("a", { b: z.string() }, () => 1);', ["z"]),
        ("export const limit = most;", ["most"]),
        ("const limit = most(); function most() {}", []),
        ("const { most } = settings(); f(most); function f() {} function settings() {}", []),
        ("declare const most: number; const limit = most;", []),
        ("const limit = typeof most, version = VERSION, copy = structuredClone(1);", []),
        ("if (process.env.A) most();", []),
        ("process.report?.write(most);", []),
        ("globalThis.most = 1; const limit = most;", []),
        ('import "zx/globals"; const limit = argv.limit;', []),
    ],
)
def test_a_name_that_nothing_binds_stops_the_start(code, names):
    assert [it.name for it in server_of(code).failures if it.cause == "unbound-name"] == names


@pytest.mark.parametrize(
    ("before", "handler", "is_refused"),
    [
        (LOAD, "() => ({ content: [{ text: load() }] })", True),
        (LOAD, "async () => { try { return { content: [{ text: load() }] }; } finally {} }", True),
        (LOAD, "async () => ({ content: [{ text: await load() }] })", False),
        (LOAD, "() => load()", False),
        (LOAD, "() => settle({ content: [{ text: load() }] })", False),
        (LOAD, "() => { const load = () => 'a'; return { content: [{ text: load() }] }; }", False),
        (LOAD.removeprefix("async "), "() => ({ content: [{ text: load() }] })", False),
    ],
)
def test_a_promise_is_no_text(before, handler, is_refused):
    [tool] = server_of(f'{before}server.tool("a", {handler});').tools
    assert [it.cause for it in tool.mismatches] == ["not-awaited"] * is_refused
