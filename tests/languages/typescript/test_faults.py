import pytest

from tests.languages.typescript.reading import LOW, high, read

TWICE = 'server.tool("a", answer); server.tool("a", answer);'


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (TWICE, "duplicate"),
        ('for (const it of ["a", "a"]) server.prompt(it, answer);', "duplicate"),
        ('server.registerTool("a", { inputSchema: { type: "object", properties: {} } }, answer);', "schema"),
        ('server.addTool({ name: "a" });', "sdk-name"),
        ('import { load } from "./missing.js"; load();', "missing-module"),
    ],
)
def test_start_up_certainly_throws(body, cause):
    assert [it.cause for it in high(body).failures] == [cause]


@pytest.mark.parametrize(
    "body",
    [
        f"try {{ {TWICE} }} catch {{}}",
        f"if (process.env.X) {{ {TWICE} }}",
        'server.tool("a", answer).remove(); server.tool("a", answer);',
        'if (Math.random() > 0.5) server.tool("a", answer); else server.tool("a", answer);',
        'import { Shape } from "./types.js"; let shape: Shape;',
    ],
)
def test_what_may_start_is_not_accused(body):
    assert not high(body).failures


@pytest.mark.parametrize(
    ("extra", "causes"), [("", ["capability"]), ("server.registerCapabilities({ tools: {} });", [])]
)
def test_a_handler_needs_its_capability(extra, causes):
    source = f"""{LOW} const server = new Server({{ name: "a", version: "1" }}); {extra}
        server.setRequestHandler(ListToolsRequestSchema, () => ({{ tools: [] }}));"""
    assert [it.cause for it in read(source).failures] == causes


@pytest.mark.parametrize(
    ("schema", "parameter", "flaws"),
    [
        ("{ id: z.string() }", "{ key }", [("undeclared-key", "key")]),
        ("{ id: z.string() }", "{ id: key, hidden = 1, ...rest }", []),
        ("z.object({ id: z.string() }).passthrough()", "{ key }", []),
        ("undefined", "{ signal }", []),
        ("undefined", "{ key }", [("undeclared-key", "key")]),
    ],
)
def test_keys_that_a_handler_takes(schema, parameter, flaws):
    (tool,) = high(f'server.registerTool("a", {{ inputSchema: {schema} }}, ({parameter}) => run());').tools
    assert [(it.cause, it.detail) for it in tool.mismatches] == flaws


def test_a_schema_that_is_served_with_no_arguments():
    schema = "z.object({ id: z.string() }).refine(Boolean)"
    (tool,) = high(f'server.registerTool("a", {{ inputSchema: {schema} }}, ({{ id }}) => id);').tools
    assert (tool.arguments, [it.cause for it in tool.mismatches]) == ((), ["no-arguments"])


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("{}", "empty"),
        ("{ return null; }", "returns-null"),
        ('{ console.error("x"); throw new Error("Not implemented"); }', "not-implemented"),
        ('{ if (old) throw new Error("Not implemented"); return run(); }', None),
    ],
)
def test_stubs(body, cause):
    (tool,) = high(f'server.tool("a", async () => {body});').tools
    assert (tool.stub and tool.stub.cause) == cause


@pytest.mark.parametrize(
    ("result", "causes"), [("", ["unstructured"]), (", structuredContent: {}", []), (", isError: true", [])]
)
def test_an_output_schema_calls_for_structured_content(result, causes):
    config = "{ outputSchema: { id: z.string() } }"
    (tool,) = high(f'server.registerTool("a", {config}, () => ({{ content: [] {result} }}));').tools
    assert [it.cause for it in tool.mismatches] == causes


def test_a_declaration_file_supplies_a_namespace():
    body = 'import * as Types from "./types.js"; let shape: Types.Shape;'
    assert not high(body, {"types.d.ts": "export type Shape = string;"}).failures
