"""Annotations, output schemas, icons, `_meta` and instructions, in each framework."""

import pytest

from conformance.model.facts import Unknown
from tests.languages.java.frameworks import sdk_projects, spring_projects
from tests.languages.java.support import HEADER, module_of, only_server, server_of

DEFAULTS = {"readOnlyHint": False, "destructiveHint": True, "idempotentHint": False, "openWorldHint": True}
QUARKUS = "io.quarkiverse.mcp:quarkus-mcp-server-stdio"
COUNT = {"type": "object", "properties": {"n": {"type": "integer"}}}


def written(tree, span):
    return next(each for each in tree.files.values() if each.path == span.path).excerpt(span)


def test_an_unknown_hint_stays_unknown_and_only_written_hints_have_a_place():
    tree = module_of(
        HEADER + "class A { @Tool(annotations = @Tool.Annotations(readOnlyHint = Far.RO)) int a() {} }",
        QUARKUS,
    )
    (tool,) = only_server(tree).tools
    assert tool.annotations == DEFAULTS | {"readOnlyHint": Unknown("Far.RO")}
    assert {path: written(tree, span) for path, span in tool.places.items()} == {
        "annotations": "@Tool.Annotations(readOnlyHint = Far.RO)",
        "annotations.readOnlyHint": "Far.RO",
    }


@pytest.mark.parametrize(
    ("declared", "schema"),
    [
        ("@Tool Count", None),
        ("@Tool(structuredContent = true) Count", COUNT),
        ("@Tool(structuredContent = true) io.smallrye.mutiny.Uni<Count>", COUNT),
        ("@Tool(structuredContent = Far.ON) Count", Unknown("Far.ON")),
        ("@Tool(outputSchema = @Tool.OutputSchema(from = Count.class)) ToolResponse", COUNT),
        ("@Tool(outputSchema = @Tool.OutputSchema(generator = Own.class)) Count", Unknown("Own.class")),
        ("@org.mcpjava.server.tools.Tool(outputSchemaFrom = Count.class) Object", COUNT),
    ],
)
def test_quarkus_output_schemas(declared, schema):
    assert server_of(f"record Count(int n) {{}} {declared} a() {{}}").tools[0].output_schema == schema


def test_quarkus_resources():
    (resource,) = server_of("""@Icons(Own.class) @MetaField(name = "a", value = "1")
        @MetaField(prefix = "x.y/", name = "b", type = MetaField.Type.JSON, value = "[1]")
        @Resource(uri = "a://b", annotations = @Resource.Annotations(audience = {Role.USER}, priority = 0.5))
        String a() {}""").resources
    assert resource.annotations == {"audience": ["user"], "priority": 0.5}
    assert (resource.meta, resource.icons) == ({"a": "1", "x.y/b": [1]}, Unknown("@Icons(Own.class)"))


def test_a_lone_role_is_served_in_a_shape_that_depends_on_the_quarkus_release():
    code = '@Resource(uri = "a://b", annotations = @Resource.Annotations(audience = Role.USER)) String a() {}'
    assert server_of(code).resources[0].annotations == {"audience": Unknown("Role.USER")}


def test_quarkus_managers():
    (tool,) = server_of("""ToolManager tools; void add() { tools.newTool("a").setOutputSchema(load())
        .setAnnotations(new ToolManager.ToolAnnotations(null, true, risky(), false, true))
        .register(); }""").tools
    assert tool.annotations == DEFAULTS | {"readOnlyHint": True, "destructiveHint": Unknown("risky()")}
    assert (tool.output_schema, tool.icons, tool.meta) == (Unknown("load()"), [], {})


def test_spring():
    plain, simple, rich = spring_projects.bean("""record Count(int n) {} @McpTool Count a() {}
        @McpTool(generateOutputSchema = true) String b() {}
        @McpTool(generateOutputSchema = true, metaProvider = Own.class) Count c() {}""").tools
    assert (plain.annotations, plain.places, plain.output_schema) == (DEFAULTS, {}, None)
    assert simple.output_schema is None
    assert (rich.output_schema, rich.meta) == (Unknown("Mcp.Count"), Unknown("Own.class"))


def test_helidon():
    code = r"""import io.helidon.extensions.mcp.server.Mcp; @Mcp.Server class A {
        @Mcp.Tool("A") @Mcp.ToolOutputSchemaText("{\"type\": \"object\"}") String a() {}
        @Mcp.Tool("B") @Mcp.ToolOutputSchema(B.class) String b() {} }"""
    a, b = only_server(module_of(code, "io.helidon.extensions.mcp:helidon4-extensions-mcp-server")).tools
    assert (a.annotations, a.output_schema) == (DEFAULTS, {"type": "object"})
    assert isinstance(b.output_schema, Unknown)


def test_micronaut():
    code = """import io.micronaut.mcp.annotations.*; @io.micronaut.jsonschema.JsonSchema record R(int n) {}
        class A { @Tool String a() {} @Tool R b() {} }"""
    a, b = only_server(module_of(code, "io.micronaut.mcp:micronaut-mcp-server-java-sdk")).tools
    assert (a.annotations, a.output_schema, b.output_schema) == ({}, None, Unknown("R"))


def test_the_sdk_keeps_the_known_parts():
    tool = sdk_projects.tool_of("""Tool.builder().name("a").meta(far())
        .icons(List.of(Icon.builder("i").build()))
        .inputSchema(Map.of("type", "object", "$defs", far()))
        .outputSchema(Map.of("type", "object", "x", far()))
        .annotations(new ToolAnnotations("A", far(), false, null, null, null)).build()""")
    far = Unknown("far()")
    assert tool.annotations == {"title": "A", "readOnlyHint": far, "destructiveHint": False}
    assert (tool.output_schema, tool.meta, tool.icons) == ({"type": "object", "x": far}, far, [{"src": "i"}])
    assert isinstance(tool.schema_extras["$defs"], Unknown)
    assert tool.places["annotations"].contains(tool.places["annotations.readOnlyHint"])


@pytest.mark.parametrize(
    ("start", "text"),
    [
        ('McpServer.sync(t).instructions("Ask " + "first").build();', "Ask first"),
        ('if (args.length > 0) McpServer.sync(t).instructions("A").build();', Unknown('"A"')),
        ('far.Recipe.of().instructions("Stir");', None),
    ],
)
def test_instructions_of_the_sdk(start, text):
    assert only_server(sdk_projects.project(f"server.addTool(far()); {start}")).instructions == text


@pytest.mark.parametrize(
    ("key", "dependency", "code"),
    [
        ("quarkus.mcp.server.server-info.instructions", QUARKUS, HEADER + "class A { @Tool int a() {} }"),
        (
            "spring.ai.mcp.server.instructions",
            spring_projects.STARTER,
            spring_projects.IMPORTS + "@Service class A { @McpTool int a() {} }",
        ),
    ],
)
def test_configured_instructions(key, dependency, code):
    def server(properties):
        return only_server(module_of(code, dependency, properties=properties))

    given = server(f"a=b\n{key}=Ask First\n")
    assert (given.instructions, given.instructions_location.line) == ("Ask First", 2)
    assert server(f"{key}=${{TEXT}}").instructions == Unknown(key)
    assert server("a=b").instructions is None
