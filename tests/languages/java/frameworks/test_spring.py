import json

import pytest
from click.testing import CliRunner

from conformance.cli import main
from conformance.languages.java.reader import read_java
from conformance.model.facts import Unknown
from conformance.source.tree import Tree
from tests.languages.java.frameworks.spring_projects import (
    IMPORTS,
    PROVIDER,
    STARTER,
    TOOLS,
    bean,
    presences,
    project,
)
from tests.languages.java.support import arguments_of, only_server


@pytest.mark.parametrize(
    "package", ["org.springaicommunity.mcp.annotation", "org.springframework.ai.mcp.annotation"]
)
def test_both_packages_are_read(package):
    code = f'import {package}.*; @my.Bean class A {{ @McpTool(name = "") int find(McpMeta meta) {{}} }}'
    server = only_server(Tree.of({"A.java": code}))
    assert (server.framework, server.tools[0].name, server.tools[0].arguments) == ("spring-ai", "find", ())


def test_arguments():
    (tool,) = bean("""@McpTool String find(
        @McpToolParam(description = "First", required = false) int a,
        @JsonPropertyDescription("Second") String b,
        @JsonProperty String c, @McpProgressToken String token, String d) {}""").tools
    assert [(each.name, each.description, each.required) for each in tool.arguments] == [
        ("a", "First", False),
        ("b", "Second", True),
        ("c", None, False),
        ("d", None, True),
    ]
    assert tool.arguments[0].schema == {"type": "integer", "format": "int32"}


def test_jackson_annotations_shape_a_record():
    (tool,) = bean("""@McpTool String find(Query query, Custom custom) {}
        record Custom(@JsonUnwrapped String all) {}
        @JsonClassDescription("A query") record Query(@JsonProperty("max_tier") long tier,
            @JsonPropertyDescription("A word") String word, @JsonIgnore String secret) {}""").tools
    query, custom = (each.schema for each in tool.arguments)
    assert query == {
        "type": "object",
        "description": "A query",
        "properties": {
            "max_tier": {"type": "integer", "format": "int64"},
            "word": {"type": "string", "description": "A word"},
        },
        "required": ["word"],
    }
    assert isinstance(custom, Unknown)


@pytest.mark.parametrize(
    ("uri", "parameters", "expected"),
    [
        ("a://{x}/{y}", "String one, String two", (True, (), ())),
        ("a://{x}/{y}", "String y", (True, ("x",), ())),
        ("a://{x}", "String extra, String x", (True, (), ("extra",))),
        ("a://fixed", "String x", (False, (), ("x",))),
    ],
)
def test_uri_variables_bind_by_position(uri, parameters, expected):
    (found,) = bean(f'@McpResource(uri = "{uri}") String read({parameters}) {{}}').resources
    assert (
        found.is_template,
        found.binding.unmatched_variables,
        found.binding.unmatched_parameters,
    ) == expected


def test_prompt_arguments_are_optional_by_default():
    (prompt,) = bean(
        '@McpPrompt String ask(@McpArg(name = "to") String a, int b, Map<String, Object> all) {}'
    ).prompts
    assert [(each.name, each.description, each.required) for each in prompt.arguments] == [
        ("to", None, False),
        ("b", "Parameter of type int", False),
    ]


@pytest.mark.parametrize(
    ("resources", "expected"),
    [
        ({}, ["served", "off"]),
        ({"properties": "spring.ai.mcp.server.type=ASYNC"}, ["off", "served"]),
        ({"yml": "spring:\n  ai.mcp:\n    server:\n      type: async # why"}, ["off", "served"]),
        ({"properties": "%web.spring.ai.mcp.server.type=sync"}, ["served", "off"]),
        ({"properties": "%web.spring.ai.mcp.server.type=async"}, ["conditional", "conditional"]),
        ({"properties": "spring.ai.mcp.server.type=${MODE}"}, ["conditional", "conditional"]),
    ],
)
def test_the_servers_type_chooses_the_methods(resources, expected):
    server = bean("@McpTool String a() {} @McpTool reactor.core.publisher.Mono<String> b() {}", **resources)
    assert [tool.presence for tool in server.tools] == expected


def test_only_beans_are_served():
    code = """class Lost { @McpTool void lost() {} } // new Lost()
        class Made { @McpTool void made() {} } class App { @Bean Made made() { return new Made(); } }
        @Service @Profile("x") class Maybe { @McpTool void maybe() {} }"""
    assert presences(project(code)) == {"lost": "off", "made": "served", "maybe": "conditional"}


@pytest.mark.parametrize(
    ("wiring", "expected"),
    [
        (PROVIDER % ("Wired wired", "wired"), ["served", "off"]),
        (PROVIDER % ("", "new Wired(), new Other()"), ["served", "served"]),
        (PROVIDER % ("List<Object> all", "all.toArray()"), ["conditional", "conditional"]),
        (
            "class App { @Bean List<ToolCallback> all(Other o) { return List.of(ToolCallbacks.from(o)); } }",
            ["off", "served"],
        ),
        (
            "class A { @Bean ToolCallback[] all() { if (on) return ToolCallbacks.from(new Other()); } }",
            ["off", "conditional"],
        ),
        ("", ["off", "off"]),
    ],
)
def test_model_tools_need_their_wiring(wiring, expected):
    assert list(presences(project(TOOLS + wiring)).values()) == expected


def test_a_models_own_functions_are_not_the_servers():
    code = "import org.springframework.ai.chat.client.ChatClient;" + TOOLS + PROVIDER % ("Wired it", "it")
    (tool,) = only_server(project(code)).tools
    assert (tool.name, tool.description, tool.arguments[0].description) == ("find", "find", "Its name")
    assert read_java(project(code, "org.springframework.ai:spring-ai-starter-mcp-client")).servers == ()


def test_function_callbacks():
    code = """class App { @Bean ToolCallback shout() {
        return FunctionToolCallback.builder("shout", x -> x).description("Louder")
            .inputType(In.class).build(); } }
        record In(@ToolParam(description = "What") String text, @JsonProperty int times) {}"""
    (tool,) = only_server(project(code)).tools
    assert (tool.name, tool.description) == ("shout", "Louder")
    assert arguments_of(tool) == [("text", "What", True), ("times", None, False)]


def test_families_share_one_server():
    code = TOOLS + PROVIDER % ("Wired it", "it") + "@Service class Native { @McpTool void find() {} }"
    server = only_server(project(code))
    assert [tool.presence for tool in server.tools if tool.name == "find"] == ["served", "shadowed"]
    assert [each.name for each in server.requirement.declared] == [STARTER]


def test_the_core_library_serves_only_what_the_code_converts():
    core = "org.springframework.ai:spring-ai-mcp"
    assert read_java(project(TOOLS, core)).servers == ()
    code = """class App { void start() {
        org.springframework.ai.mcp.McpToolUtils
            .toSyncToolSpecifications(ToolCallbacks.from(new Wired())); } }"""
    server = only_server(project(TOOLS + code, core))
    assert [tool.name for tool in server.tools if tool.listed] == ["find"]
    assert [each.name for each in server.requirement.declared] == [core]


@pytest.mark.parametrize(("event", "expected"), [("ApplicationReadyEvent", ["Mcp.load"]), ("Other", [])])
def test_start_up_listeners_are_initialisers(event, expected):
    listener = f"@org.springframework.context.event.EventListener({event}.class) void load() {{}}"
    code = bean(f"@McpTool void find() {{}} {listener}").code
    names = [code.function(key).name for key in code.unit(code.adapters[0]).initialisers]
    assert [name for name in names if "." in name] == expected


def test_a_rest_clients_chain_resolves():
    server = bean("""org.springframework.web.client.RestClient client; record Reply(String text) {}
        @McpTool String find() { return client.get().uri("/").retrieve().body(Reply.class).text(); }""")
    calls = server.code.summary(server.tools[0].handler.function).calls
    assert [call.kind for call in calls] == [*["external"] * 4, "project"]


def test_the_text_that_spring_makes_up_for_a_prompt_argument_does_not_pass(tmp_path):
    (tmp_path / "Mcp.java").write_text(
        IMPORTS + "@Service class Mcp { @McpPrompt String ask(String topic) { return topic; } }"
    )
    result = CliRunner().invoke(main, ["check", str(tmp_path), "--format", "json"])
    assert [each["rule"] for each in json.loads(result.stdout)["findings"]] == ["argument-description"]


def test_a_function_callback_without_a_description():
    code = """class App { @Bean ToolCallback shout() {
        return FunctionToolCallback.builder("shoutLoud", x -> x).inputType(In.class).build(); } }"""
    assert only_server(project(code)).tools[0].description == "shout loud"
