"""Only code tells how a server is reached and started: comments and strings do not."""

import pytest

from conformance.model.facts import Transport
from tests.languages.java.flow.support import PRINT, SERVE, sdk, spring, verdict
from tests.languages.java.support import module_of, only_server

STDIO = "spring.ai.mcp.server.stdio=true"
TOOL = '@McpTool void t() { log.info("a"); }'
as_prose = pytest.mark.parametrize("prose", ["/*\n%s\n*/", "// %s\n", 'String s = """\n%s\n""";'])


@as_prose
@pytest.mark.parametrize(
    "code", ["System.setOut(null);", "LoggingSystem.get();", "ch.qos.logback.A.b();", 'f("logging.level");']
)
def test_prose_does_not_silence_the_console(prose, code):
    def status(members):
        return verdict("stdout-on-stdio", spring(TOOL + members, "@Slf4j", application_properties=STDIO))

    assert (status(prose % code), status(f"void other() {{ {code} }}")) == ("fail", "unknown")


@as_prose
def test_prose_builds_no_transport(prose):
    code = "new StdioServerTransportProvider();"
    assert spring(TOOL + prose % code).transport == Transport(kind="http", certain=True)
    assert spring(f"{TOOL} Mcp() {{ {code} }}").transport == Transport(kind="stdio", certain=True)


@as_prose
def test_prose_names_no_other_transport(prose):
    code = "HttpServletSseServerTransportProvider other;"
    assert sdk(SERVE, prose % code).transport.certain
    assert not sdk(SERVE, code).transport.certain


@as_prose
@pytest.mark.parametrize("code", ["SpringApplication.run();", "McpServer.sync(null);"])
def test_prose_does_not_make_a_main_start_the_server(prose, code):
    def status(statement):
        members = f"@McpTool void t() {{}} static void main() {{ {PRINT} {statement} }}"
        return verdict("stdout-on-stdio", spring(members, application_properties=STDIO))

    assert (status(prose % code), status(code)) == ("pass", "fail")


@as_prose
def test_prose_uses_no_sdk(prose):
    spelled = prose % "import org.springaicommunity.mcp.annotation.McpTool;"
    assert len(spring(TOOL + spelled).sdk_uses) == len(spring(TOOL).sdk_uses) > 0


@pytest.mark.parametrize(
    ("artifact", "supertype", "authenticates"),
    [
        ("org.springframework.boot:spring-boot-starter-security", "", True),
        ("com.oracle.database.security:oraclepki", "", False),
        ("org.acme:rest", "jakarta.ws.rs.container.ContainerRequestFilter", True),
        ("org.acme:rest", "jakarta.ws.rs.client.ClientRequestFilter", False),
    ],
)
def test_signing_in_elsewhere_checks_no_caller(artifact, supertype, authenticates):
    code = "class Mcp { @io.quarkiverse.mcp.server.Tool String a() { return null; } }"
    code += f"class ShopAuthFilter implements {supertype} {{}}" if supertype else ""
    server = only_server(module_of(code, artifact, properties="quarkus.http.host=0.0.0.0"))
    assert server.transport.authenticates == authenticates
