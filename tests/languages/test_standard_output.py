"""The less direct ways to write to standard output, and the code that only seems to."""

import pytest

from conformance.checking import check_sources, load_settings
from conformance.source.tree import Tree
from tests.languages.java.flow.support import PRINT, RUN, spring, verdict

SERVER = """
import logging, os, sys
import elsewhere
from mcp.server.fastmcp import FastMCP
{top}
mcp = FastMCP("catalogue")

@mcp.tool()
def find() -> str:
    {handler}

if __name__ == "__main__":
    {main}
"""
STDIO = "spring.ai.mcp.server.stdio=true\n"
NO_LOG, NO_BANNER = "logging.threshold.console=OFF\n", "spring.main.banner-mode=off\n"
TO_STDOUT = "logging.basicConfig(stream=sys.stdout, level=%s)\n"
HANDLER = "out = logging.StreamHandler(sys.stdout)\n"
TRY = "try: elsewhere.load()\nexcept OSError as error: "


def status(files):
    return check_sources(Tree.of(files), load_settings("default")).rules["stdout-on-stdio"]


def python(top="", handler="pass", main="mcp.run()"):
    return status({"server.py": SERVER.format(top=top, handler=handler, main=main)})


@pytest.mark.parametrize("place", ["top", "handler"])
@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("os.write(1, b'a')", "fail"),
        ("os.write(sys.stdout.fileno(), b'a')", "fail"),
        ("os.write(2, b'a'); os.write(elsewhere.pipe(), b'a')", "pass"),
        ("os.fdopen(1, 'w').write('a')", "unknown"),
        ("os.dup2(2, 1); os.write(1, b'a')", "unknown"),
        ("os.system('echo a')", "fail"),
        ("if False: print(1)", "pass"),
    ],
)
def test_python_descriptors(place, statement, expected):
    assert python(**{place: statement}) == expected


@pytest.mark.parametrize(
    ("top", "expected"),
    [
        (TO_STDOUT % "logging.INFO", "fail"),
        (TO_STDOUT % "logging.CRITICAL" + "logging.error(1)", "unknown"),
        (TO_STDOUT % "'ERROR'" + "logging.error(1)", "fail"),
        (TO_STDOUT % "40" + "logging.getLogger().setLevel(logging.DEBUG)", "fail"),
        ("logging.basicConfig(stream=sys.stdout)\nlogging.info(1)", "unknown"),
        (TO_STDOUT % "10" + "logging.basicConfig(force=True)", "unknown"),
        (TO_STDOUT % "10" + "logging.basicConfig()", "fail"),
        (HANDLER + "logging.basicConfig(handlers=[out], level=10, force=True)", "fail"),
        (HANDLER + "logging.basicConfig(handlers=[out], level=50)", "unknown"),
        (HANDLER + "out.setLevel(logging.CRITICAL)", "unknown"),
        ("logging.basicConfig(level=10)", "pass"),
    ],
)
def test_python_log_levels(top, expected):
    assert python(top) == expected


@pytest.mark.parametrize("write", ["print(1)", "say()"])
@pytest.mark.parametrize(
    ("test", "expected"), [("0", "pass"), ("TRACE", "unknown"), ("not TRACE", "fail"), ("SET_TWICE", "fail")]
)
def test_python_constant_conditions(test, write, expected):
    top = "TRACE = SET_TWICE = False\ndef say():\n  global SET_TWICE; SET_TWICE = True; print(1)"
    assert python(top, f"if {test}: {write}") == expected


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ({"top": TRY + "print(error)"}, "unknown"),
        ({"top": "def warn(it): print(it)\n" + TRY + "warn(error)"}, "unknown"),
        ({"top": TRY + "print(error, file=sys.stderr)"}, "pass"),
        ({"top": TRY + "print(error); sys.exit(1)"}, "pass"),
        ({"top": TRY + "print(error); raise"}, "pass"),
        ({"main": "try: mcp.run()\n    except KeyboardInterrupt: print('bye')"}, "pass"),
    ],
)
def test_python_except_blocks(parts, expected):
    assert python(**parts) == expected


@pytest.mark.parametrize(
    ("statements", "expected"),
    [
        ('new java.io.PrintWriter(System.out, true).println("a");', "fail"),
        (
            "var w = new java.io.PrintWriter(new java.io.OutputStreamWriter(System.out));"
            "w.print(1); w.flush();",
            "fail",
        ),
        ('new java.io.PrintWriter(System.out).println("a");', "unknown"),
        ('new java.io.PrintWriter(System.err, true).println("a");', "pass"),
        ('Files.copy(Path.of("a"), System.out);', "fail"),
        ('new ProcessBuilder("echo", "a").inheritIO().start();', "fail"),
        ('if (OFF) new ProcessBuilder("echo", "a").inheritIO().start();', "pass"),
        (f"if (OFF) {PRINT}", "pass"),
        ("if (OFF && on) say();", "pass"),
        ("if (!OFF) {} else say();", "pass"),
        ("if (!OFF) say();", "fail"),
        ("if (OFF || on) say();", "fail"),
        ("boolean OFF = on; if (OFF) say();", "fail"),
    ],
)
def test_java_handlers(statements, expected):
    members = f"static final boolean OFF = false; void say() {{ {PRINT} }}"
    server = spring(f"{members} @McpTool void t(boolean on) {{ {statements} }}", application_properties=STDIO)
    assert verdict("stdout-on-stdio", server) == expected


@pytest.mark.parametrize(
    ("settings", "main", "expected"),
    [
        (NO_LOG, RUN, "fail"),
        (NO_LOG + NO_BANNER, RUN, "pass"),
        (NO_LOG + NO_BANNER, f"if (a == null) {{ {PRINT} }} {RUN}", "pass"),
        (NO_LOG + "spring.main.bannerMode=OFF", RUN, "pass"),
        (NO_LOG + "spring.main.banner-mode=${BANNER}", RUN, "unknown"),
        (NO_LOG, f'System.setProperty("spring.main.banner-mode", "off"); {RUN}', "unknown"),
        (NO_LOG, f"app.setBannerMode(Banner.Mode.OFF); {RUN}", "pass"),
        (NO_BANNER, RUN, "unknown"),
        (NO_BANNER + "logging.level.root=ERROR", RUN, "pass"),
    ],
)
def test_spring_prints_as_it_starts(settings, main, expected):
    members = f"@McpTool void t() {{}} public static void main(String[] a) {{ {main} }}"
    assert verdict("stdout-on-stdio", spring(members, application_properties=STDIO + settings)) == expected


@pytest.mark.parametrize(
    ("launch", "target", "expected"),
    [
        ("run(App.class)", "System.err", "unknown"),
        ("build(a).banner(false).start()", "System.out", "unknown"),
        ("build(a).banner(false).start()", "System.err", "pass"),
    ],
)
def test_micronaut_prints_as_it_starts(launch, target, expected):
    code = f"""import io.micronaut.mcp.annotations.Tool; import io.micronaut.runtime.Micronaut;
    @jakarta.inject.Singleton class App {{
        @Tool String t() {{ return "a"; }}
        public static void main(String[] a) {{ Micronaut.{launch}; }}
    }}"""
    appender = f'<appender class="ch.qos.logback.core.ConsoleAppender"><target>{target}</target></appender>'
    files = {
        "src/main/java/App.java": code,
        "src/main/resources/application.properties": "micronaut.mcp.server.transport=STDIO",
        "src/main/resources/logback.xml": f"<configuration>{appender}</configuration>",
    }
    assert status(files) == expected
