"""Each part of what is read is as the real SDK lists it, or unknown. Few parts are unknown."""

import pytest

from conformance.source.tree import Tree
from tests.languages.typescript import node
from tests.languages.typescript.schemas import generated, traps
from tests.languages.typescript.schemas.comparing import Tally
from tests.languages.typescript.schemas.support import server_of

pytestmark = pytest.mark.download

SEEDS = range(25)
WRITTEN = [
    "z.object({})",
    "z.object({ a: z.string().describe('A.').nullable(), b: z.string().describe('B.').array() })",
    "z.object({ a: Page.describe('A page.').extend({ b: z.string() }), b: Page.keyof() })",
    "z.object({ first: shared, second: shared, third: shared.optional(), last: shared.describe('Own.') })",
    "z.object(Object.fromEntries(COLOURS.map((it) => [it, z.number().describe(`How ${it}.`)])))",
    "z.object({ a: z.enum(Object.keys(Level)).describe(['One', 'two.'].join(' ')) })",
    "z.object({ a: z.optional(z.string()), b: z.nullable(z.number()), c: z.null(), d: z.never() })",
    "z.object({ a: z.preprocess((it) => it ?? 'x', z.string()), b: z.any() })",
    "z.object({ a: z.string().transform(Number).pipe(z.number()) })",
    "z.object({ a: z.string().optional().describe(shared.description), b: Page.shape.cursor.unwrap() })",
    "z.strictObject({ a: z.union([z.string(), z.number()]), b: z.union([z.enum(['a']), z.enum(['b'])]) })",
    "z.object({ a: z.string().default(Page.parse({}).size.toString()) })",
    "(() => { const Link = z.object({ next: z.lazy(() => Link).optional() }); return Link; })()",
]
WRITTEN_IN_4 = [
    "z.object({ a: z.email(), b: z.url(), c: z.int(), d: z.iso.date(), e: z.iso.datetime() })",
    "z.looseObject({ a: z.string().meta({ description: 'A.', title: 'T', examples: ['x'] }).min(2) })",
    "z.object({ a: z.literal(['x', 'y']), b: z.enum(Level), c: z.string().prefault('p') })",
    "z.object({ a: z.string().refine(() => true).max(3), b: z.partialRecord(z.enum(COLOURS), z.int()) })",
    "z.object({ a: z.string().check(z.minLength(2)), b: z.string().optional().nonoptional() })",
]
NOT_PLAIN_OBJECTS = [
    "Page.refine(() => true)",
    "Page.transform((it) => it)",
    "z.discriminatedUnion('k', [z.object({ k: z.literal(1) }), z.object({ k: z.literal(2) })])",
]
LOW_LEVEL = """import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
"""


def listed(folder, stack, sources):
    node.link(folder, node.STACKS[stack])
    files = [folder / f"server_{index}.mjs" for index in range(len(sources))]
    for file, source in zip(files, sources, strict=True):
        file.write_text(source)
    return node.listings(files)


def tallied(folder, stack, sources):
    tally = Tally()
    for index, (source, listing) in enumerate(zip(sources, listed(folder, stack, sources), strict=True)):
        assert "error" not in listing, source
        tally.compare_server(server_of(source, node.STACKS[stack]), listing, f"server_{index}")
    return tally


@pytest.mark.parametrize("stack", node.STACKS)
def test_generated_servers(tmp_path, stack):
    tally = tallied(tmp_path, stack, [generated.Generator(stack, seed).source() for seed in SEEDS])
    assert tally.differences == []
    assert tally.unknown < 0.03 * tally.parts


@pytest.mark.parametrize("stack", node.STACKS)
def test_written_servers(tmp_path, stack):
    schemas = WRITTEN + WRITTEN_IN_4 * (stack != "sdk1-zod3") + NOT_PLAIN_OBJECTS * (stack != "fastmcp")
    tools = (generated.tool(stack, f"tool_{index}", schema) for index, schema in enumerate(schemas))
    tally = tallied(tmp_path, stack, [generated.server(stack, "".join(tools))])
    assert tally.differences == []
    assert tally.unknown < 0.05 * tally.parts


@pytest.mark.parametrize(
    ("stack", "conversion"),
    [
        ("sdk1-zod3", "zodToJsonSchema(schema)"),
        ("sdk1-zod3", "zodToJsonSchema(schema, { $refStrategy: 'none' })"),
        ("sdk1-zod4", "z.toJSONSchema(schema, { unrepresentable: 'any' })"),
        ("sdk1-zod4", "z.toJSONSchema(schema, { io: 'input', target: 'draft-7' })"),
    ],
)
def test_schemas_that_the_project_converts_and_then_changes(tmp_path, stack, conversion):
    objects = [generated.Generator(stack, seed).object(2) for seed in SEEDS]
    source = f"""{LOW_LEVEL}import {{ zodToJsonSchema }} from "zod-to-json-schema";
{generated.DEFINITIONS}
export const server = new Server({{ name: "low", version: "1" }}, {{ capabilities: {{ tools: {{}} }} }});
const tools = [{", ".join(objects)}].map((schema, index) => {{
  const {{ $schema, ...inputSchema }} = {conversion};
  inputSchema.properties.added = {{ type: "string", description: "Added." }};
  return {{ name: `tool_${{index}}`, inputSchema }};
}});
server.setRequestHandler(ListToolsRequestSchema, () => ({{ tools }}));
"""
    tally = tallied(tmp_path, stack, [source])
    assert tally.differences == []
    assert tally.unknown < 0.03 * tally.parts


@pytest.mark.parametrize("stack", node.STACKS)
def test_a_description_written_in_its_slot_is_served(tmp_path, stack):
    sources, expected = [], []
    for seed in SEEDS[:2]:
        source = generated.Generator(stack, seed).source()
        server = server_of(source, node.STACKS[stack])
        for kind, primitives in (("tools", server.tools), ("prompts", server.prompts)):
            for index, argument in ((index, it.arguments[0]) for index, it in enumerate(primitives)):
                tree = Tree.of({"server.js": source}).edited([argument.description_slot.write('"New."')])
                sources.append(tree.files["server.js"].text)
                expected.append((kind, index, argument.name))
    for (kind, index, name), listing in zip(expected, listed(tmp_path, stack, sources), strict=True):
        primitive = listing[kind][index]
        arguments = {it["name"]: it for it in primitive.get("arguments", ())}
        assert (arguments or primitive["inputSchema"]["properties"])[name].get("description") == "New."


@pytest.mark.parametrize("stack", node.STACKS)
def test_traps(tmp_path, stack):
    cases = [(schema, effect) for own, schema, effect in traps.TRAPS if own == stack]
    sources = [generated.server(stack, traps.IMPORTS + generated.tool(stack, "one", it)) for it, _ in cases]
    for (schema, effect), listing in zip(cases, listed(tmp_path, stack, sources), strict=True):
        if "error" in listing:
            assert effect == ("listing-fails" if listing["started"] else "throws"), schema
        else:
            assert effect == (None if listing["tools"][0]["inputSchema"]["properties"] else "empty"), schema
