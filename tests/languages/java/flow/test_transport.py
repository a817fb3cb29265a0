"""Only code tells how a server is reached and started: comments and strings do not."""

import pytest

from conformance.model.facts import Transport
from tests.languages.java.flow.support import PRINT, SERVE, sdk, spring, verdict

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
