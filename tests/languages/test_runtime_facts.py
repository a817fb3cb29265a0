"""Transports, writes to standard output and SDK imports, from sources to verdicts."""

import pytest

from conformance.checking import check_sources, load_settings
from conformance.source.tree import Tree

SETTINGS = load_settings("default")
SERVER = """
import contextlib, logging, os, sys
import elsewhere
from {module} import FastMCP
mcp = FastMCP("catalogue")
{top}
def helper(): print("x")

@mcp.tool()
def find() -> str:
    {handler}

def main():
    {main}

if __name__ == "__main__":
    {guard}
    main()
"""
COMMAND = '[project]\nname = "c"\ndependencies = ["mcp<2"]\n[project.scripts]\nc = "server:main"\n'


def status(files, rule="stdout-on-stdio"):
    return check_sources(Tree.of(files), SETTINGS).rules[rule]


def server(**parts):
    usual = {
        "module": "mcp.server.fastmcp",
        "top": "",
        "handler": "pass",
        "main": "mcp.run()",
        "guard": "pass",
    }
    return {"server.py": SERVER.format(**usual | parts)}


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ({}, "pass"),
        ({"top": "print(1)"}, "fail"),
        ({"guard": "print(1)"}, "fail"),
        ({"top": "logging.basicConfig(stream=sys.stdout); logging.warning(1)"}, "fail"),
        ({"top": "logging.StreamHandler()"}, "pass"),
        ({"main": "helper(); mcp.run('stdio')"}, "fail"),
        ({"main": "mcp.run(); helper()"}, "pass"),
        ({"main": "helper(); mcp.run('sse')"}, "not_applicable"),
        ({"main": "helper(); mcp.run(os.getenv('T', 'stdio'))"}, "fail"),
        ({"main": "helper(); mcp.run(os.environ['T'])"}, "unknown"),
        ({"main": "if elsewhere.x(): helper(); mcp.run('sse')\n    else: mcp.run()"}, "pass"),
        ({"main": "if elsewhere.x(): print(1); sys.exit(1)\n    mcp.run()"}, "pass"),
        ({"main": "if elsewhere.x(): print(1)\n    mcp.run()"}, "unknown"),
        ({"main": "with contextlib.redirect_stdout(sys.stderr): helper()\n    mcp.run()"}, "pass"),
        ({"main": "if elsewhere.x(): helper(); return\n    mcp.run()"}, "pass"),
        ({"top": "def warn():\n  if elsewhere.x(): print(1); return\nwarn()"}, "unknown"),
        ({"main": "if elsewhere.x(): helper()\n    else: mcp.run()"}, "pass"),
        ({"main": "if elsewhere.x(): mcp.run()\n    else: helper(); mcp.run()"}, "fail"),
        ({"top": "input('Key: ')"}, "fail"),
        ({"top": "import sqlalchemy\nsqlalchemy.create_engine('sqlite://', echo=True)"}, "unknown"),
        ({"top": "import sqlalchemy\nsqlalchemy.create_engine('sqlite://', echo=False)"}, "pass"),
        ({"top": "class Store:\n  def __init__(self): print(1)", "handler": "Store()"}, "fail"),
        ({"handler": "helper()"}, "fail"),
        ({"handler": "sys.stdout.write('x')"}, "fail"),
        ({"handler": "print(1, file=sys.stdout)"}, "fail"),
        ({"handler": "print(1, file=sys.stderr)"}, "pass"),
        ({"handler": "if elsewhere.DEBUG: print(1)"}, "unknown"),
        ({"handler": "with contextlib.redirect_stdout(sys.stderr): helper()"}, "pass"),
        ({"handler": "helper()", "module": "fastmcp"}, "pass"),
    ],
)
def test_python_writes(parts, expected):
    assert status(server(**parts)) == expected


LIBRARIES = "import click, io, json, logging.config, rich.logging, traceback, typer\n"
LIBRARIES += "from loguru import logger\nfrom rich.console import Console\n"
LOGGING = (
    "logging.config.dictConfig({'handlers': {'c': {'stream': 'ext://sys.%s'}}, 'root': {'handlers': %s}})"
)


@pytest.mark.parametrize("place", ["top", "handler"])
@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("json.dump({}, sys.stdout)", "fail"),
        ("out = sys.stdout; json.dump({}, fp=out)", "fail"),
        ("json.dump({}, sys.stderr)", "pass"),
        ("traceback.print_exc(file=sys.stdout)", "fail"),
        ("elsewhere.use(sys.stdout)", "unknown"),
        ("hasattr(sys.stdout, 'buffer'); io.TextIOWrapper(sys.stdout.buffer)", "pass"),
        ("print(sys.stdout, file=sys.stderr)", "pass"),
        ("Console().print(1)", "fail"),
        ("c = Console(force_terminal=True); c.log(1)", "fail"),
        ("Console(file=sys.stdout)", "pass"),
        ("Console(stderr=True).print(1)", "pass"),
        ("Console(file=io.StringIO()).print(1)", "pass"),
        ("Console(**elsewhere.OPTIONS).print(1)", "pass"),
        ("with Console().capture(): Console().print(1)", "pass"),
        ("rich.logging.RichHandler()", "fail"),
        ("rich.logging.RichHandler(console=Console(stderr=True))", "pass"),
        ("click.echo(1)", "fail"),
        ("typer.secho(1, err=False)", "fail"),
        ("click.secho(1, err=True); typer.echo(1, sys.stderr)", "pass"),
        ("click.echo(1, err=elsewhere.QUIET)", "unknown"),
        ("Console(stderr=elsewhere.QUIET).print(1)", "unknown"),
        ("logger.add(sys.stdout)", "fail"),
        ("logger.configure(handlers=[{'sink': sys.stdout}])", "fail"),
        ("logger.add(sys.stderr)", "pass"),
        (LOGGING % ("stdout", ["c"]), "fail"),
        (LOGGING % ("stderr", ["c"]), "pass"),
    ],
)
def test_libraries_that_write(place, statement, expected):
    parts = {"top": LIBRARIES + statement} if place == "top" else {"top": LIBRARIES, "handler": statement}
    assert status(server(**parts)) == expected


@pytest.mark.parametrize("place", ["guard", "handler"])
@pytest.mark.parametrize(
    ("setup", "expected"),
    [
        ("", "fail"),
        ("structlog.configure(processors=[])", "fail"),
        ("structlog.configure(logger_factory=structlog.PrintLoggerFactory())", "fail"),
        ("structlog.configure(logger_factory=structlog.PrintLoggerFactory(sys.stdout))", "fail"),
        ("structlog.configure(logger_factory=structlog.PrintLoggerFactory(file=sys.stderr))", "pass"),
        ("structlog.configure(logger_factory=structlog.stdlib.LoggerFactory())", "pass"),
        ("structlog.configure(wrapper_class=structlog.make_filtering_bound_logger(30))", "unknown"),
        ("structlog.configure(**elsewhere.OPTIONS)", "unknown"),
        ("def later(): structlog.configure(logger_factory=elsewhere.FACTORY)", "unknown"),
        ("def later(): structlog.configure(**{'logger_factory': elsewhere.FACTORY})", "unknown"),
        ("# structlog.configure(logger_factory=elsewhere.FACTORY)", "fail"),
        ("def later(): 'logger_factory'", "fail"),
        ("HELP = 'Set a logger_factory= to silence it'", "fail"),
    ],
)
def test_structlog_prints_until_told_otherwise(place, setup, expected):
    top = f"import structlog\nlog = structlog.get_logger().bind(a=1)\n{setup}"
    assert status(server(top=top, **{place: "log.info('x')"})) == expected


LIFESPAN = """
import contextlib
from {}
@contextlib.asynccontextmanager
async def life(server):
    {}
Server("catalogue", lifespan=life).run({})
"""


@pytest.mark.parametrize(
    ("source", "body", "transport", "expected"),
    [
        ("mcp.server.fastmcp import FastMCP as Server", "print(1); yield", "", "fail"),
        ("fastmcp import FastMCP as Server", "print(1); yield", "", "fail"),
        ("fastmcp import FastMCP as Server", "yield; print(1)", "", "pass"),
        ("fastmcp import FastMCP as Server", "print(1); yield", "'http'", "not_applicable"),
        ("mcp.server import MCPServer as Server", "print(1); yield", "", "pass"),
    ],
)
def test_a_lifespan_that_prints(source, body, transport, expected):
    assert status({"server.py": LIFESPAN.format(source, body, transport)}) == expected


def test_a_low_level_server_that_imports_only_an_http_transport():
    source = "from mcp.server import Server\napp = Server('c')\nprint(1)\n"
    assert status({"server.py": source}) == "unknown"
    assert status({"server.py": "import mcp.server.sse\n" + source}) == "not_applicable"


def test_a_path_that_only_the_start_up_opens():
    files = server(top="import store", guard="store.prepare('/home/lea/s.db')")
    assert status(files | {"store.py": "def prepare(path): open(path)"}, "absolute-data-path") == "fail"


def test_a_logging_handler_that_no_logger_lists_is_silent():
    assert status(server(top=LIBRARIES + LOGGING % ("stdout", []))) == "pass"


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("os.getenv('D', '/home/lea/s.json')", "fail"),
        ("os.environ.get('D', default='/home/lea/s.json')", "fail"),
        ("os.getenv('D') or '/home/lea/s.json'", "fail"),
        ("os.path.join(os.getenv('D', '/home/lea'), 's.json')", "fail"),
        ("os.getenv('D', 's.json')", "pass"),
        ("f'/home/lea/{\"s\"}.json'", "fail"),
        ("'/home/lea/' + 's.json'", "fail"),
        ("f'/home/{elsewhere.USER}/s.json'", "pass"),
    ],
)
def test_the_default_of_a_setting_is_a_path_too(path, expected):
    assert status(server(handler=f"open({path})"), "absolute-data-path") == expected
    assert status(server(top=f"P = {path}", handler="open(P)"), "absolute-data-path") == expected


def test_a_script_that_prints_then_calls_the_command():
    assert status(server(guard="print(1)") | {"pyproject.toml": COMMAND}) == "fail"


def test_another_script_may_print():
    other = "import server\nprint(1)\nif __name__ == '__main__':\n    print(2)\n"
    assert status(server() | {"demo.py": other, "pyproject.toml": COMMAND}) == "pass"


def test_an_import_with_a_fallback_needs_no_bound():
    files = server() | {"requirements.txt": "mcp>=1.9\n"}
    assert status(files, "sdk-version-range") == "fail"
    old = "from mcp.server.fastmcp import FastMCP"
    both = f"try: {old}\nexcept ImportError: from mcp.server import MCPServer as FastMCP"
    assert status(files | {"server.py": files["server.py"].replace(old, both)}, "sdk-version-range") == "pass"


@pytest.mark.parametrize(
    ("setting", "main", "expected"),
    [
        ("true", "System.out.println(1);", "fail"),
        ("true", "if (args.length > 0) { System.out.println(1); return; }", "pass"),
        ("false", "System.out.println(1);", "not_applicable"),
        ("${STDIO}", "System.out.println(1);", "unknown"),
    ],
)
def test_java_main(setting, main, expected):
    source = f"""
    @org.springframework.stereotype.Component class App {{
        @org.springframework.ai.mcp.annotation.McpTool String find() {{ return ""; }}
        public static void main(String[] args) {{ {main} SpringApplication.run(App.class); }}
    }}"""
    properties = {"src/main/resources/application.properties": f"spring.ai.mcp.server.stdio={setting}"}
    assert status({"src/main/java/App.java": source} | properties) == expected
