import pytest

from conformance.model.facts import Binding, Unknown
from tests.languages.java.support import arguments_of, module_of, only_server


def bean(members, others=""):
    code = f"""import io.micronaut.mcp.server.tools.search.*; import io.micronaut.mcp.server.tools.fetch.*;
        import io.modelcontextprotocol.common.McpTransportContext; import jakarta.inject.Singleton;
        import io.micronaut.mcp.annotations.*; import io.modelcontextprotocol.spec.McpSchema;
        @jakarta.inject.Singleton class Mcp {{ {members} }} {others}"""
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


@pytest.mark.parametrize("expression", ["{+path}", "{path*}", "{path:3}", "{path:[0-9]+}", "a{.path}"])
def test_expressions_that_are_filled(expression):
    (template,) = bean(
        f'@ResourceTemplate(uriTemplate = "a://x/{expression}") String a(String path) {{}}'
    ).resources
    assert template.binding == Binding(variables=("path",), parameters=("path",))


@pytest.mark.parametrize("expression", ["{/path}", "{?path}", "{#path}"])
def test_expressions_that_are_never_filled(expression):
    (template,) = bean(
        f'@ResourceTemplate(uriTemplate = "a://x{expression}") String a(String path) {{}}'
    ).resources
    assert template.binding.invalid_expressions == (expression,)


def test_a_prompt_lists_its_context_and_its_request_as_arguments():
    (prompt,) = bean(
        "@Prompt String greet(String who, McpTransportContext context, McpSchema.GetPromptRequest request) {}"
    ).prompts
    assert arguments_of(prompt) == [(name, None, True) for name in ("who", "context", "request")]


SEARCH = "public SearchResponse search(SearchRequest r, McpTransportContext c) { return find(r); }"
FACTORY = (
    "@io.micronaut.context.annotation.Factory class Beans { @Singleton SearchTool tool() { return %s; } }"
)


def test_a_search_bean_is_a_tool():
    (tool,) = bean("", f"@Singleton class Finder implements SearchTool {{ {SEARCH} }}").tools
    assert (tool.name, tool.title, tool.presence, tool.handler.name) == (
        "search",
        "Search",
        "served",
        "search",
    )
    assert tool.description == "Returns a list of relevant search results, given a user's query."
    assert arguments_of(tool) == [("query", "A single query string.", True)]
    assert (tool.annotations["readOnlyHint"], tool.annotations["destructiveHint"]) == (True, False)


def test_getters_replace_the_default_texts():
    (tool,) = bean(
        "",
        """abstract class Base implements FetchTool {
            public String getName() { return FetchTool.DEFAULT_NAME + "_page"; } }
        @Singleton class Pages extends Base { public String getDescription() { return load(); }
            public Object fetch(FetchRequest r, McpTransportContext c) { return find(r); } }""",
    ).tools
    assert (tool.name, tool.title, tool.arguments[0].name) == ("fetch_page", "Fetch", "id")
    assert isinstance(tool.description, Unknown)


@pytest.mark.parametrize(
    ("others", "name", "presence"),
    [
        (FACTORY % "(request, context) -> null", "search", "served"),
        (
            FACTORY % "new Finder()" + f"class Finder implements SearchTool {{ {SEARCH} }}",
            "search",
            "conditional",
        ),
        (FACTORY % f"new SearchTool() {{ {SEARCH} }}", Unknown("tool()"), "served"),
    ],
)
def test_a_factory_makes_one_search_tool(others, name, presence):
    assert [(tool.name, tool.presence) for tool in bean("", others).tools] == [(name, presence)]
