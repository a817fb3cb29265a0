import pytest

from conformance.languages.typescript.reader import read_typescript
from conformance.model.facts import Unknown
from tests.languages.typescript.reading import BUILD, HIGH, LOW, START, high, presences, project, read

FASTMCP = (
    'import { FastMCP } from "fastmcp"; import { z } from "zod"; const server = new FastMCP({ name: "a" });'
)
LOW_SERVER = LOW + 'const server = new Server({ name: "a", version: "1" }, { capabilities: { tools: {} } });'
LISTING = """
server.setRequestHandler(ListToolsRequestSchema, async () => ({
  tools: ["find", "drop"].map((name) => ({
    name, inputSchema: { type: "object", properties: { id: { type: "string" } }, required: ["id"] },
  })),
}));
"""


@pytest.mark.parametrize(
    "call",
    [
        'tool("find", "Finds.", { id: z.string() }, { readOnlyHint: true }, answer)',
        'registerTool("find", { description: "Finds.", inputSchema: { id: z.string() }, '
        "annotations: { readOnlyHint: true } }, answer)",
        'experimental.tasks.registerToolTask("find", { description: "Finds.", '
        "inputSchema: { id: z.string() }, annotations: { readOnlyHint: true } }, { createTask: answer })",
    ],
)
def test_each_way_to_declare_a_tool(call):
    server = high(f"server.{call};")
    (tool,) = server.tools
    assert (server.name, server.instructions) == ("shop", "Be brief.")
    assert (tool.name, tool.description, tool.handler.name) == ("find", "Finds.", "answer")
    assert [(it.name, it.required) for it in tool.arguments] == [("id", True)]
    assert tool.annotations == {"readOnlyHint": True}
    assert {"annotations", "annotations.readOnlyHint", "inputSchema"} <= tool.places.keys()


def test_annotations_are_told_from_a_shape_by_their_values():
    (tool,) = high('server.tool("find", { readOnlyHint: true }, answer);').tools
    assert (tool.arguments, tool.annotations, tool.description) == ((), {"readOnlyHint": True}, None)


@pytest.mark.parametrize(
    "call",
    ['tool("a", answer)', 'tool("a", "Old.", answer)', 'registerTool("a", {}, answer)'],
)
def test_writing_in_a_slot_changes_what_is_served(call):
    tree = project(f"{HIGH}{BUILD}server.{call};{START}")
    (tool,) = read_typescript(tree).servers[0].tools
    edited = tree.edited([tool.name_slot.write('"b"'), tool.description_slot.write('"New."')])
    (tool,) = read_typescript(edited).servers[0].tools
    assert (tool.name, tool.description) == ("b", "New.")


def test_handles_change_the_listing():
    server = high("""
        server.tool("a", answer).disable();
        server.tool("b", answer).remove();
        server.tool("c", answer).update({ name: "d" });
        const e = server.tool("e", answer);
        if (Math.random() > 0.5) e.disable();
    """)
    assert presences(server.tools) == {"a": "off", "b": "off", "d": "served", "e": "conditional"}


def test_resources_templates_and_prompts():
    server = high("""
        server.registerResource("all", "shop://all", { mimeType: "text/plain" }, answer);
        server.resource("one", new ResourceTemplate("shop://{id}", {}), (uri, { key }) => key);
        server.registerPrompt("ask", { argsSchema: { topic: z.string().optional() } }, answer);
    """)
    fixed, template = server.resources
    assert (fixed.uri, fixed.mime_type, fixed.is_template) == ("shop://all", "text/plain", False)
    assert (template.binding.variables, template.binding.unmatched_parameters) == (("id",), ("key",))
    assert [(it.name, it.required) for it in server.prompts[0].arguments] == [("topic", False)]


def test_a_subclass_and_a_reassigned_method():
    server = read(f"""{HIGH}
        class Shop extends McpServer {{
          constructor() {{ super({{ name: "shop", version: "1" }}); this.tool("own", answer); }}
        }}
        const server = new Shop();
        const original = server.tool.bind(server);
        server.tool = (name, run) => original(`shop_${{name}}`, run);
        server.tool("find", answer);{START}""")
    assert presences(server.tools) == {"own": "served", "shop_find": "served"}


def test_version_2_is_given_a_factory():
    source = """
        import { McpServer } from "@modelcontextprotocol/server";
        import { serveStdio } from "@modelcontextprotocol/server/stdio";
        serveStdio(() => { const it = new McpServer({}); it.registerTool("find", {}, f); return it; });
    """
    server = read(source, versions={"@modelcontextprotocol/server": "2.6.0"})
    assert (presences(server.tools), server.transport.kind) == ({"find": "served"}, "stdio")


def test_the_sdk_from_a_vendored_bundle():
    source = f'import {{ McpServer, zod }} from "./libraries.min.js"; {BUILD}'
    server = read(source + 'server.tool("a", "A.", { id: zod.string() }, f);', {"libraries.min.js": ""})
    assert [it.name for it in server.tools[0].arguments] == ["id"]


def test_the_last_declaration_wins_in_fastmcp():
    server = read(f"""{FASTMCP}
        server.addTools([{{ name: "a", description: "First." }}, {{ name: "b" }}]);
        server.addTool({{ name: "a", description: "Last.", parameters: z.object({{ id: z.string() }}) }});
        server.removeTool("b");
        server.addPrompt({{ name: "ask", arguments: [{{ name: "topic", required: true }}] }});
        server.start();""")
    assert [(it.name, it.presence) for it in server.tools] == [
        ("a", "shadowed"),
        ("b", "off"),
        ("a", "served"),
    ]
    assert [(it.name, it.required) for it in server.prompts[0].arguments] == [("topic", True)]
    assert not server.failures


def test_a_low_level_listing_is_run_and_met_with_its_dispatcher():
    server = read(f"""{LOW_SERVER}{LISTING}
        server.setRequestHandler(CallToolRequestSchema, async (request) => {{
          switch (request.params.name) {{
            case "find": return {{ content: [] }};
            default: throw new Error("Unknown tool");
          }}
        }});""")
    find, drop = server.tools
    assert [(it.name, it.required) for it in find.arguments] == [("id", True)]
    assert (find.unserved, drop.unserved.cause) == (None, "not-dispatched")
    assert find.handler == drop.handler


def test_a_listing_with_no_call_handler():
    assert {it.unserved.cause for it in read(LOW_SERVER + LISTING).tools} == {"no-call-handler"}


def test_a_listing_that_cannot_be_followed_is_a_tool_of_unknown_name():
    source = 'import { load } from "x"; server.setRequestHandler(ListToolsRequestSchema, () => load());'
    server = read(LOW_SERVER + source)
    assert [type(it.name) for it in server.tools] == [Unknown]
    assert not server.surely_empty
