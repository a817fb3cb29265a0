import pytest

from conformance.languages.java.reader import read_java
from conformance.model.facts import Unknown
from conformance.source.tree import Tree
from tests.languages.java.frameworks.sdk_projects import project, tool_of
from tests.languages.java.support import only_server

HELPER = """static void add(McpSyncServer s, String name, String text, Handler h) {
    s.addTool(new SyncToolSpecification(new Tool(name, text, "{}"), (e, a) -> h.apply(a))); }"""


def callees(server, tool):
    return [call.callee for call in server.code.summary(tool.handler.function).calls]


@pytest.mark.parametrize(
    "record",
    [
        'new Tool("find", "Finds one", "{}")',
        'new Tool("find", "Title", "Finds one", null, null, null, null)',
        'Tool.builder().name("fi" + "nd").description("Finds one").build()',
        'Tool.builder("find", Map.of()).description("Finds one").build()',
    ],
)
def test_constructors_and_builders(record):
    tool = tool_of(record)
    assert (tool.name, tool.description, tool.presence) == ("find", "Finds one", "served")


@pytest.mark.parametrize(
    "schema",
    [
        r'''"{\"properties\": {\"id\": {\"type\": \"string\", \"description\": \"Key\"}},"
        + "\"required\": [\"id\"]}"''',
        'new JsonSchema("object", Map.of("id", id), List.of("id"), null, null, null)',
        'Map.of("properties", filled, "required", Arrays.asList("id"))',
    ],
)
def test_schemas(schema):
    before = """var id = Map.of("type", "string", "description", "Key");
        Map<String, Object> filled = new HashMap<>(); filled.put("id", id);"""
    (found,) = tool_of(f'new Tool("find", "Finds", {schema})', before).arguments
    assert (found.name, found.description, found.required) == ("id", "Key", True)
    assert found.schema == {"type": "string"}


def test_a_map_filled_under_a_condition_is_unknown():
    before = 'var p = new HashMap<String, Object>(); if (args.length > 0) p.put("id", Map.of());'
    assert isinstance(tool_of('new Tool("a", "b", Map.of("properties", p))', before).arguments, Unknown)


def test_a_reassigned_local_is_unknown():
    assert isinstance(tool_of('new Tool(n, "b", "{}")', 'String n = "a"; n = args[0];').name, Unknown)


def test_a_helper_gives_a_tool_for_each_call_with_its_own_handler_and_slots():
    body = 'add(server, "one", "First", a -> Files.readString(null)); add(server, "two", "Second", a -> 2);'
    tree = project(body, HELPER)
    server = only_server(tree)
    one, two = server.tools
    assert (callees(server, one), callees(server, two)) == (["java.nio.file.Files.readString"], [])
    changed = only_server(tree.edited([two.description_slot.write('"Other"')]))
    assert [(each.name, each.description) for each in changed.tools] == [("one", "First"), ("two", "Other")]


def test_a_loop_over_a_known_list():
    body = 'for (String n : List.of("a", "b")) add(server, "get_" + n, "Gets", a -> 1);'
    assert [tool.name for tool in only_server(project(body, HELPER)).tools] == ["get_a", "get_b"]


def test_each_subclass_is_a_tool_and_its_own_adapter():
    others = """abstract class Base { abstract String name(); abstract Object run(Object a);
        SyncToolSpecification spec() { return SyncToolSpecification.builder()
            .tool(Tool.builder().name(name()).build()).callHandler((e, a) -> run(a)).build(); } }
        class A extends Base { String name() { return "a"; } Object run(Object a) { return 1; } }
        class B extends Base { String name() { return "b"; } Object run(Object a) { return 2; } }"""
    assert len(only_server(project("server.addTool(new A().spec());", others=others)).tools) == 1
    server = only_server(
        project("server.addTool(new A().spec()); server.addTool(new B().spec());", others=others)
    )
    assert [(tool.name, tool.handler.name) for tool in server.tools] == [("a", "run"), ("b", "run")]
    assert [server.code.unit(key).name for key in server.code.adapters] == ["A", "B"]


def test_templates_and_prompts():
    server = only_server(
        project("""McpServer.sync(null)
        .resourceTemplates(new ResourceTemplate("s://{id}", "one", "A record", "text/plain", null))
        .prompts(new SyncPromptSpecification(
            new Prompt("draft", "Drafts", List.of(new PromptArgument("to", "Reader", true))), A::draft));""")
    )
    assert [(each.uri, each.binding.variables) for each in server.resources] == [("s://{id}", ("id",))]
    assert [(each.name, each.required) for each in server.prompts[0].arguments] == [("to", True)]


def test_a_registration_that_cannot_be_followed_is_an_unknown_tool():
    (tool,) = only_server(project("McpServer.sync(null).tools(Plugins.load()).build();")).tools
    assert isinstance(tool.name, Unknown)


def test_a_client_is_no_server():
    client = """import io.modelcontextprotocol.spec.McpSchema;
        class Client { Object tool = new McpSchema.Tool("a", "b", "{}"); }"""
    build = "dependencies { implementation 'io.modelcontextprotocol.sdk:mcp:1.0.0' }"
    assert read_java(Tree.of({"Client.java": client, "build.gradle": build})).servers == ()


def test_with_two_servers_only_a_repeated_name_is_in_doubt():
    starts = "McpServer.sync(null); McpServer.sync(null);"
    body = starts + "".join(f'add(server, "{name}", "Text", a -> 1);' for name in "aab")
    tools = only_server(project(body, HELPER)).tools
    assert [tool.presence for tool in tools] == ["conditional", "conditional", "served"]
