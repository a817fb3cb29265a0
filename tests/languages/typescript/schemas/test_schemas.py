import pytest

from conformance.model.facts import Unknown
from conformance.source.tree import Tree
from tests.languages.typescript import node
from tests.languages.typescript.schemas import generated, traps
from tests.languages.typescript.schemas.support import server_of, tool_of


def argument_of(field, **options):
    (argument,) = tool_of(f"{{ a: {field} }}", **options).arguments
    return argument


@pytest.mark.parametrize(
    ("field", "in_3", "in_4"),
    [
        ("z.string()", (None, True), (None, True)),
        ("z.string().describe('A.').min(1).optional()", ("A.", False), ("A.", False)),
        ("z.any()", (None, False), (None, True)),
        ("z.coerce.string()", (None, False), (None, True)),
        ("z.string().describe('A.').nullable()", ("A.", True), (None, True)),
        ("z.string().describe('A.').array()", (None, True), (None, True)),
        ("z.string({ description: 'A.' })", ("A.", True), (None, True)),
        ("z.string().optional().refine((it) => it !== undefined)", (None, True), (None, False)),
    ],
)
def test_the_version_of_zod_decides_and_what_differs_is_unknown_without_one(field, in_3, in_4):
    def facts(zod):
        argument = argument_of(field, zod=zod)
        return tuple(
            "?" if isinstance(it, Unknown) else it for it in (argument.description, argument.required)
        )

    assert (facts("^3.25.0"), facts("^4.1.0")) == (in_3, in_4)
    assert facts("^3.25.0 || ^4.0.0") == tuple(a if a == b else "?" for a, b in zip(in_3, in_4, strict=True))


@pytest.mark.parametrize(("module", "zod", "required"), [("v4", "3.25.76", True), ("v3", "4.6.7", False)])
def test_the_import_path_outranks_the_manifest(module, zod, required):
    argument = argument_of("other.any()", zod=zod, before=f"import * as other from 'zod/{module}';")
    assert argument.required is required


def test_an_unknown_method_leaves_known_what_is_said_after_it():
    first, second = tool_of("{ a: z.string().novel().optional().describe('A.'), b: z.number() }").arguments
    assert (first.description, first.required, type(first.schema)) == ("A.", False, Unknown)
    assert (second.description, second.required, second.schema) == (None, True, {"type": "number"})


@pytest.mark.parametrize("schema", ["v.object({ a: v.string() })", "{ ...v.entries, a: z.string() }"])
def test_the_arguments_of_another_library_are_unknown(schema):
    assert isinstance(tool_of(schema, "sdk2", "import * as v from 'valibot';").arguments, Unknown)


@pytest.mark.parametrize(
    ("field", "schema"),
    [
        ("z.enum(['a', 'b']).describe('A.')", {"type": "string", "enum": ["a", "b"]}),
        ("z.string().regex(/^\\w+$/)", {"type": "string", "pattern": "^\\w+$"}),
        ("z.string().uuid()", {"type": "string", "format": "uuid"}),
        ("z.number().int().positive().default(2)", {"type": "integer", "exclusiveMinimum": 0, "default": 2}),
    ],
)
def test_an_argument_s_schema_shows_how_it_is_restricted(field, schema):
    assert argument_of(field, stack="sdk1-zod3").schema == schema


def test_settings_that_are_parsed_take_their_defaults():
    before = """const settings = z.object({
      PREFIX: z.string().trim().default("shop"),
      LIMIT: z.coerce.number().int().min(1).default(20),
      LOUD: z.enum(["yes", "no"]).optional().transform((it) => it === "yes"),
      TOKEN: z.string(),
    }).parse(process.env);"""
    text = "`${settings.PREFIX} ${settings.LIMIT} ${settings.LOUD}`"
    assert argument_of(f"z.string().describe({text})", before=before).description == "shop 20 false"
    assert isinstance(argument_of("z.string().describe(settings.TOKEN)", before=before).description, Unknown)


@pytest.mark.parametrize(
    ("schema", "changed"),
    [
        ("{ a: z.string().optional() }", "{ a: z.string().optional().describe(NEW) }"),
        ("{ a: z.string().describe('Old.').min(1) }", "{ a: z.string().describe(NEW).min(1) }"),
        ("{ a }", "{ a: a.describe(NEW) }"),
        ("{ a: a ?? a }", "{ a: (a ?? a).describe(NEW) }"),
        ("{ a: text('Old.') }", "{ a: text(NEW) }"),
        ("json({ properties: { a: {} } })", "json({ properties: { a: { description: NEW } } })"),
        ("json({ properties: { a: { type: 'null', } } })", "{ type: 'null', description: NEW, }"),
    ],
)
def test_where_a_description_is_written(schema, changed):
    before = """import { fromJsonSchema as json } from "@modelcontextprotocol/server";
    const a = z.string(), text = (said) => z.string().describe(said);\n"""
    source = generated.server("sdk2", before + generated.tool("sdk2", "one", schema))
    (tool,) = server_of(source, node.STACKS["sdk2"]).tools
    tree = Tree.of({"server.js": source}).edited([tool.arguments[0].description_slot.write("NEW")])
    assert changed in tree.files["server.js"].text


def test_a_project_may_look_inside_a_schema_of_zod_3():
    before = "const { _def: it } = z.enum(['x']).describe('A.').optional();"
    text = "[it.typeName, it.description, it.innerType._def.values].join(' ')"
    argument = argument_of(f"z.string().describe({text})", stack="sdk1-zod3", before=before)
    assert argument.description == "ZodOptional A. x"


@pytest.mark.parametrize(
    ("field", "required"),
    [("z.enum(unread()).default('a')", False), ("z.number().min(1).default(0)", True)],
)
def test_in_zod_3_a_default_makes_an_argument_optional_unless_it_is_refused(field, required):
    assert argument_of(field, stack="sdk1-zod3", before="import unread from 'library';").required is required


@pytest.mark.parametrize(("stack", "schema", "effect"), traps.TRAPS)
def test_a_schema_that_the_sdk_refuses_or_drops_is_a_fault(stack, schema, effect):
    source = generated.server(stack, traps.IMPORTS + generated.tool(stack, "one", schema))
    server = server_of(source, node.STACKS[stack])
    assert bool(server.failures) == (effect == "throws")
    listed = [it.input_schema for it in server.tools if isinstance(it.input_schema, dict)]
    is_faulty = any(it.mismatches for it in server.tools) or any(it["type"] != "object" for it in listed)
    assert is_faulty == (effect in ("empty", "listing-fails"))
