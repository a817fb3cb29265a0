"""Valid programs never crash the reader, and what it cannot follow is reported as unknown."""

from random import Random

import pytest

from tests.properties.odd_programs import HEAD, JAVA, PYTHON
from tests.properties.programs import PRELUDE, misuse, modelled, scrambled_python
from tests.properties.support import checked, sample

UNDESCRIBED = "\n@app.tool\ndef bare(): pass\n"


def subjects(report):
    return {it.subject.label for server in report.servers for it in server.findings}


@pytest.mark.parametrize("name", PYTHON)
def test_a_fault_after_odd_python_is_still_found(name):
    report = checked({"server.py": HEAD + PYTHON[name] + UNDESCRIBED})
    assert any("bare" in label for label in subjects(report))


@pytest.mark.parametrize("name", JAVA)
def test_a_tool_in_odd_java_is_still_found(name):
    report = checked({"A.java": JAVA[name]})
    assert report.servers
    assert report.verdict == "fail"


@pytest.mark.parametrize(
    "code",
    [
        PYTHON["doubled mounts"],
        PYTHON["shared union"],
        "x = FastMCP(); x.tool(fn)\nfor n in range(20):\n    y = FastMCP(); y.mount(x); x = y\napp.mount(x)",
        "x = fn\nfor _ in range(7000): x = functools.partial(x)\napp.tool(x(1))",
    ],
    ids=["doubled mounts", "shared union", "deep mounts", "overflow"],
)
def test_what_is_too_big_to_follow_is_unknown(code):
    report = checked({"server.py": HEAD + code})
    assert any(it.status == "unknown" for server in report.servers for it in server.findings)


def test_library_functions_take_any_arguments():
    random = Random(1)
    for name in random.sample(modelled(), 150):
        program = misuse(name, random)
        assert checked({"server.py": program}).servers, program.removeprefix(PRELUDE)


def test_a_scrambled_server_gives_a_report():
    random, files = Random(1), sample("catalogue_flawed")
    for _ in range(10):
        report = checked(files | {"server.py": scrambled_python(files["server.py"], random)})
        assert report.servers or report.verdict == "fail"


@pytest.mark.parametrize(
    "code",
    [
        "mcp.types.Resource.__init__(); FastMCP.__init__(None); Field.__init__([])",
        "fastmcp.contrib.mcp_mixin.MCPMixin.register_all(); fastmcp.Component.disable()",
        "@app.tool\ndef typed(a: typing.Annotated[()]): pass",
        "@app.tool\ndef typed(a: int = Field(None, json_schema_extra={'anyOf': 1, 'enum': 1})): pass",
        "x = {}; x[1:2] = x[1:2, 3] = 1",
        "fn.__signature__ = inspect.signature(fn); fn.__signature__.parameters['a'] = 1; app.tool(fn)",
        "import pathlib; pathlib.Path.with_name(app, 'a'); pathlib.Path.iterdir(__file__ + '/..')",
    ],
)
def test_a_fault_after_a_misused_library_is_still_found(code):
    report = checked({"server.py": f"{HEAD}import fastmcp\n{code}{UNDESCRIBED}"})
    assert any("bare" in label for label in subjects(report))
