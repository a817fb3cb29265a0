import pytest

from conformance.languages.java.reader import read_java
from conformance.source.tree import Tree
from tests.languages.java.support import module_of, only_server, server_of

APP = """import org.springaicommunity.mcp.annotation.*; import reactor.core.publisher.Mono;
import org.springframework.ai.tool.annotation.Tool; import org.springframework.stereotype.Service;
import org.springframework.ai.tool.method.MethodToolCallbackProvider;
import io.modelcontextprotocol.server.McpSyncServerExchange;
@org.springframework.boot.autoconfigure.SpringBootApplication class App { %s } %s"""
PROVIDER = """@org.springframework.context.annotation.Bean MethodToolCallbackProvider tools(T t) {
    return MethodToolCallbackProvider.builder().toolObjects(t).build(); }"""


def spring(members, mark="@Service", wiring="", setting=""):
    code = APP % (wiring, f"{mark} class T {{ {members} }}")
    settings = f"spring.ai.mcp.server.{setting}"
    return only_server(
        module_of(code, "org.springframework.ai:spring-ai-starter-mcp-server", properties=settings)
    )


@pytest.mark.parametrize(
    ("method", "options", "cause"),
    [
        ("@Tool String a()", {}, "not-wired"),
        ("@Tool String a()", {"wiring": PROVIDER}, None),
        ("@McpTool String a()", {"mark": ""}, "not-a-bean"),
        ("@McpTool Mono<String> a()", {}, "reactive-on-sync"),
        ("@McpTool Mono<String> a()", {"setting": "type=${MODE}"}, None),
        ("@McpTool String a()", {"setting": "type=ASYNC"}, "plain-on-async"),
        (
            "@McpTool String a(McpSyncServerExchange e)",
            {"setting": "protocol=STATELESS"},
            "stateless-exchange",
        ),
        ("@McpTool String a(McpSyncServerExchange e)", {}, None),
    ],
)
def test_why_spring_does_not_serve_a_tool(method, options, cause):
    (tool,) = spring(method + " { return null; }", **options).tools
    assert (tool.unserved and tool.unserved.cause, tool.listed) == (cause, cause is None)


def test_what_spring_refuses_as_it_starts():
    server = spring("@McpPrompt int a() { return 1; }", wiring=PROVIDER)
    assert [each.cause for each in server.failures] == ["return-type", "no-tool"]


def test_spring_neither_waits_nor_knows_the_names_of_parameters():
    (tool,) = spring("@Tool Mono<String> a(String b) { return Mono.just(b); }", wiring=PROVIDER).tools
    assert [each.cause for each in tool.mismatches] == ["not-awaited", "no-parameter-names"]


def test_without_parameter_names_spring_serves_positions():
    server = spring("""@McpTool String a(McpSyncServerExchange e, String city) { return city; }
        @McpPrompt String b(@McpArg(name = "who") String x, String tone) { return x; }
        @McpResource(uri = "a://{id}") String c(String id) { return id; }""")
    (tool,), (prompt,), (template,) = server.tools, server.prompts, server.resources
    assert [(each.name, each.parameter) for each in tool.arguments] == [("arg1", "city")]
    assert [each.name for each in prompt.arguments] == ["who", "arg1"]
    assert template.binding.parameters == ("id",)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("throw new UnsupportedOperationException();", "not-implemented"),
        ('log.info("a"); throw new RuntimeException("Not yet implemented");', "not-implemented"),
        ("return later();", "returns-null"),
        ('throw new IllegalStateException("closed");', None),
        ('if (x) { return null; } return "a";', None),
        ('if (x) { return "a"; } return null;', None),
        ("store.load(); throw new UnsupportedOperationException();", "not-implemented"),
        ('if (x) { return "a"; } throw new UnsupportedOperationException();', None),
        ("store.load(); return null;", "returns-null"),
        ('store.each(() -> { return null; }); throw new IllegalStateException("closed");', None),
    ],
)
def test_stubs(body, cause):
    (tool,) = server_of(f"@Tool String a() {{ {body} }} String later() {{ return null; }}").tools
    assert (tool.stub and tool.stub.cause) == cause


@pytest.mark.parametrize(("key", "expected"), [("title", []), ("name", ["name"])])
def test_a_key_that_the_schema_lacks(key, expected):
    code = r"""import io.modelcontextprotocol.server.*; import io.modelcontextprotocol.spec.McpSchema.*;
        class App { Object tool = new McpServerFeatures.SyncToolSpecification(
            new Tool("find", "Find.", "{\"type\":\"object\",\"properties\":{\"title\":{}}}"),
            (exchange, given) -> new CallToolResult((String) given.get("KEY"), false)); }"""
    (tool,) = only_server(module_of(code.replace("KEY", key), "io.modelcontextprotocol.sdk:mcp")).tools
    assert [each.detail for each in tool.mismatches] == expected


@pytest.mark.parametrize(
    ("plugin", "cause"), [("maven-jar-plugin", "not-indexed"), ("jandex-maven-plugin", None)]
)
def test_a_quarkus_library_needs_an_index(plugin, cause):
    pom = """<project><groupId>g</groupId><artifactId>%s</artifactId>%s
        <build><plugins><plugin><artifactId>%s</artifactId></plugin></plugins></build></project>"""
    uses = """<dependencies><dependency>
        <groupId>g</groupId><artifactId>lib</artifactId></dependency></dependencies>"""
    files = {
        "app/pom.xml": pom % ("app", uses, "quarkus-maven-plugin"),
        "lib/pom.xml": pom % ("lib", "", plugin),
        "lib/src/main/java/T.java": 'class T { @io.quarkiverse.mcp.server.Tool String a() { return "a"; } }',
    }
    (tool,) = read_java(Tree.of(files)).servers[0].tools
    assert (tool.unserved and tool.unserved.cause) == cause


@pytest.mark.parametrize(
    ("second", "is_refused"),
    [
        ("@io.micrometer.observation.annotation.Observed", True),
        ("@lombok.extern.slf4j.Slf4j", True),
        ('@org.springframework.context.annotation.Profile("admin")', False),
        ("@com.acme.OnlyInTheCloud", False),
    ],
)
def test_a_second_annotation_excuses_a_component_only_if_it_may_keep_it_out(second, is_refused):
    server = spring("@McpPrompt int a() { return 1; }", mark=f"@Service {second}")
    assert [each.cause for each in server.failures] == ["return-type"] * is_refused
