"""Names that nothing binds, servers that nothing connects, and malformed replies."""

import json

import pytest

from conformance.languages import read
from conformance.source.tree import Tree
from tests.languages.typescript import reading

HEAD = """import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
const server = new McpServer({ name: "shelf", version: "1" });
"""
LOAD = "async function load() { return 'a'; }\n"


def server_of(code, **manifest):
    files = {"package.json": json.dumps({"main": "server.ts", **manifest})} if manifest else {}
    [server] = read(Tree.of({"server.ts": HEAD + code, **files})).servers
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
        ("globalThis.fetch = f; function f() {} const limit = most; // a global. eval(it)", ["most"]),
        ("(globalThis as any).most = 1; const limit = most, other = least;", ["least"]),
        ("Object.assign(globalThis, { most: 1 }); const limit = most;", []),
        ('globalThis["mo" + "st"] = 1; const limit = most;', []),
        ('(0, eval)("var most"); const limit = most;', []),
        ("function f() { const global = g(); return global; } const limit = most;", ["most"]),
        ('const has = typeof global && "a" in global, limit = most;', ["most"]),
        ("export default { most };", ["most"]),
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


@pytest.mark.parametrize(
    ("body", "accused"),
    [
        ('switch (name) { case "a": return REPLY; case "b": return { content: [] }; }', ["a"]),
        ('switch (name) { case "a": case "b": { return REPLY; } }', ["a", "b"]),
        ('if (name === "b") return REPLY;', ["b"]),
        ('if (name !== "a") throw new Error(name); return REPLY;', ["a"]),
        ('switch (name) { case "a": case "b": return { content: [] }; default: return REPLY; }', []),
        ('switch (name) { case "a": f(); break; case "b": return g(); } return REPLY;', ["a"]),
        ('switch (name) { case "a": case "b": return g(); } return REPLY;', []),
        ('switch (name) { case "a": break; } if (given) return g(); return REPLY;', []),
        ('try { switch (name) { case "a": return f(); } } catch { return REPLY; }', ["a"]),
        ('try { if (name === "a") return f(); } catch { if (name === "a") return g(); return REPLY; }', []),
        ('if (given.mode === "a") return REPLY;', []),
    ],
)
def test_a_promise_in_a_dispatcher_is_put_down_to_the_tools_of_its_branch(body, accused):
    server = reading.read(f"""{reading.LOW}{LOAD}
        const server = new Server({{ name: "shop" }}, {{ capabilities: {{ tools: {{}} }} }});
        const tools = [{{ name: "a" }}, {{ name: "b" }}];
        server.setRequestHandler(ListToolsRequestSchema, () => ({{ tools }}));
        server.setRequestHandler(CallToolRequestSchema, async (request) => {{
            const {{ name, arguments: given }} = request.params;
            {body.replace("REPLY", "{ content: [{ text: load() }] }")}
        }});""")
    assert [
        tool.name for tool in server.tools for it in tool.mismatches if it.cause == "not-awaited"
    ] == accused


@pytest.mark.parametrize(
    ("handler", "causes"),
    [
        ("async ({ b }) => `found ${b}`", ["bare-result"]),
        ("({ b }) => { if (b) { return JSON.stringify(b); } return { content: [] }; }", ["bare-result"]),
        ("({ b }) => { switch (b) { case 'a': return 'text'; } }", ["bare-result"]),
        ("({ b }) => reply([b].map(() => { return 'a'; }))", []),
        ("(args) => reply(args.b, args.c)", ["undeclared-key"]),
        ("(args) => { const { c } = args; return reply(c); }", ["undeclared-key"]),
        ("(args) => reply(args.b, args.c ?? 1)", []),
        ("(args) => args.c ? reply(args.c) : reply()", []),
        ("(args) => { fill(args); return reply(args.c); }", []),
        ("(args) => { args.c = 1; return reply(args.c); }", []),
        ("(args) => reply(rows.map((args) => f(args.c)))", []),
    ],
)
def test_a_handler_takes_what_is_declared_and_returns_content(handler, causes):
    [tool] = server_of(f'import {{ z }} from "zod"; server.tool("a", {{ b: z.string() }}, {handler});').tools
    assert [it.cause for it in tool.mismatches] == causes


@pytest.mark.parametrize(
    ("start", "is_served"),
    [
        ("const transport = new StdioServerTransport();", False),
        ("async function main() { await server.connect(new StdioServerTransport()); }", False),
        ("async function main() { await server.connect(new StdioServerTransport()); } main();", True),
        ("export async function main() { await server.connect(new StdioServerTransport()); }", True),
        ("if (process.env.A) server.connect(new StdioServerTransport());", True),
        ('import { run } from "runner"; run(server, new StdioServerTransport());', True),
    ],
)
def test_a_server_that_nothing_connects_serves_nothing(start, is_served):
    [tool] = server_of(f'server.tool("a", () => f()); {start}').tools
    assert (tool.unserved and tool.unserved.cause) == (None if is_served else "not-connected")


@pytest.mark.parametrize(
    ("code", "kind", "build", "names"),
    [
        ("const here = String(__dirname);", "module", "tsc", ["__dirname"]),
        ('const fs = require("fs");', "module", "tsc", ["require"]),
        ('const __dirname = "."; const here = String(__dirname);', "module", "tsc", []),
        ("const here = String(__dirname);", "commonjs", "tsc", []),
        ("const here = String(__dirname);", "module", "tsup --shims", []),
    ],
)
def test_an_es_module_lacks_the_names_of_commonjs(code, kind, build, names):
    server = server_of(code, type=kind, scripts={"build": build, "start": "node dist/server.js"})
    assert [it.name for it in server.failures] == names


@pytest.mark.parametrize(
    ("body", "is_stub"), [('throw new Error("Not implemented");', True), ("f();", False)]
)
def test_a_dispatcher_may_lead_to_a_stub(body, is_stub):
    [tool] = server_of(f"""
import {{ CallToolRequestSchema, ListToolsRequestSchema }} from "@modelcontextprotocol/sdk/types.js";
async function findItem(args) {{ {body} }}
server.server.setRequestHandler(ListToolsRequestSchema, () => ({{ tools: [{{ name: "a" }}] }}));
server.server.setRequestHandler(CallToolRequestSchema, async (request) => {{
  switch (request.params.name) {{ case "a": return await findItem(request.params.arguments); }}
}});""").tools
    assert bool(tool.stub) == is_stub


LIMITS = "export const limit = most;\nexport function size() {}\nexport interface Shape {}"


@pytest.mark.parametrize(
    ("code", "files", "is_refused"),
    [
        ('import { size } from "./limits.js"; function f() { size(); }', {}, True),
        ('import "./limits.js";', {}, True),
        ('const limits = require("./limits.js");', {}, True),
        ('import { size } from "./all.js"; size();', {"all.ts": 'export { size } from "./limits.js";'}, True),
        ('import "./all.js";', {"all.ts": 'export { Shape } from "./limits.js";'}, False),
        ('import { Shape } from "./limits.js"; let shape: Shape;', {}, False),
        ('import { size } from "./limits.js"; let f: typeof size;', {}, False),
        ('import * as limits from "./limits.js"; let n: typeof limits.limit, s: limits.Shape;', {}, False),
        ('try { await import("./limits.js"); } catch {}', {}, False),
        ('if (Math.random()) require("./limits.js");', {}, False),
        (
            'import "./first.cjs"; import "./limits.js";',
            {"first.cjs": "if (Math.random()) {\n most = 1; }"},
            False,
        ),
        ('import "./first.js"; import "./limits.js";', {"first.js": "global.most = 1;"}, False),
    ],
)
def test_an_unbound_name_counts_in_a_module_that_is_surely_loaded(code, files, is_refused):
    failures = reading.high(code, {"limits.ts": LIMITS, **files}).failures
    assert [(it.name, it.location.path) for it in failures] == [("most", "limits.ts")] * is_refused


@pytest.mark.parametrize(("start", "names"), [('import "./route.js";', ["defineRoute"]), ("", [])])
def test_a_web_framework_may_supply_names_to_a_module_that_no_entry_point_loads(start, names):
    route = HEAD.replace("StdioServerTransport", "Other") + "export default defineRoute(server);"
    assert [it.name for it in reading.read(start, {"route.ts": route}).failures] == names


@pytest.mark.parametrize(("kind", "names"), [("module", ["__dirname"]), ("commonjs", [])])
def test_an_imported_module_lacks_the_names_of_commonjs_as_its_own_manifest_says(kind, names):
    manifest = {"main": "server.ts", "type": "module", "scripts": {"start": "node server.js"}}
    files = {
        "package.json": json.dumps(manifest),
        "server.ts": HEAD + 'import "./paths/here.js";',
        "paths/package.json": json.dumps({"type": kind}),
        "paths/here.js": "const here = String(__dirname);",
    }
    [server] = read(Tree.of(files)).servers
    assert [it.name for it in server.failures] == names


@pytest.mark.parametrize(
    ("handler", "is_refused"),
    [
        ("async () => { await save(); }", True),
        ("() => { load().then((text) => { return { content: [] }; }); }", True),
        ("() => { try { if (f()) return; save(); } catch (error) { throw error; } }", True),
        ("() => { for (const row of rows()) { if (row) return row; } }", False),
        ("() => { try { save(); } finally { return f(); } }", False),
        ("() => save()", False),
        ('() => { save(); throw new Error("Always fails."); }', False),
        ("(): never => { fail(); }", False),
        ("() => { process.exit(0); }", False),
    ],
)
def test_a_handler_must_return_something(handler, is_refused):
    [tool] = server_of(f'server.tool("a", {handler});').tools
    assert [it.cause for it in tool.mismatches] == ["no-result"] * is_refused


def test_an_entry_point_that_registers_a_tool_has_surely_run_but_an_optional_module_has_not():
    source = """
        const limit = most, { server } = await import("./home.js");
        server.tool("a", () => f());
        try { (await import("./extra.js")).add(server); } catch {}"""
    extra = 'const limit = least; export const add = (server) => server.tool("b", () => f());'
    server = reading.read(source, {"home.ts": HEAD + "export { server };", "extra.ts": extra})
    assert [it.name for it in server.failures] == ["most"]
