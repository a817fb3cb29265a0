from conformance.model.facts import Unknown
from tests.languages.java.support import arguments_of, module_of, only_server


def bean(members):
    code = f"""import io.micronaut.mcp.annotations.*; import io.modelcontextprotocol.spec.McpSchema;
        @jakarta.inject.Singleton class Mcp {{ {members} }}"""
    return only_server(module_of(code, "io.micronaut.mcp:micronaut-mcp-server-java-sdk"))


def test_tool():
    server = bean("""@Tool(description = "Finds") String find(
        @ToolArg(name = "id", description = "Which") int a,
        @jakarta.annotation.Nullable String b, McpSchema.CallToolRequest request) {}""")
    (tool,) = server.tools
    assert (server.framework, tool.name, tool.description, tool.presence) == (
        "micronaut",
        "find",
        "Finds",
        "served",
    )
    assert arguments_of(tool) == [("id", "Which", True), ("b", None, False)]
    assert tool.arguments[0].schema == {"type": "number"}


def test_a_generated_input_schema_is_unknown():
    (tool,) = bean(
        "@Tool void find(Query q) {} @io.micronaut.jsonschema.JsonSchema record Query(int a) {}"
    ).tools
    assert isinstance(tool.arguments, Unknown)


def test_the_request_gives_every_variable():
    server = bean("""@ResourceTemplate(uriTemplate = "a://{x}") String one(String y) {}
        @ResourceTemplate(uriTemplate = "b://{x}") String two(McpSchema.ReadResourceRequest request) {}""")
    assert [each.binding.unmatched_variables for each in server.resources] == [("x",), ()]


def test_a_librarys_type_may_supply_the_whole_schema():
    (tool,) = bean("@Tool void find(org.other.Query query) {}").tools
    assert isinstance(tool.arguments, Unknown)
