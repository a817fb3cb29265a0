"""A project reads the same alone as from a folder above it."""

import pytest

from conformance.languages import read
from conformance.source.tree import Tree
from tests.languages.python.support import standing


def project(name):
    return {
        "__init__.py": "",
        "pyproject.toml": f'[project]\ndependencies = ["fastmcp"]\n'
        f'[project.scripts]\nx = "acme.{name}.server:main"',
        "acme/__init__.py": "",
        "acme/shared.py": f"NAME = 'ping_{name}'",
        f"acme/{name}/__init__.py": "",
        f"acme/{name}/tools.py": "from fastmcp import FastMCP\nfrom acme.shared import NAME\n"
        "child = FastMCP('child')\n@child.tool(name=NAME)\ndef ping(): ...",
        f"acme/{name}/forgotten.py": f"from acme.{name}.tools import child\n@child.tool\ndef lost(): ...",
        f"acme/{name}/server.py": f"from fastmcp import FastMCP\nfrom acme.{name}.tools import child\n"
        "mcp = FastMCP(__name__)\ndef main():\n    mcp.mount(child)\n    mcp.run()",
    }


def facts(texts):
    return {server.name: standing(server) for server in read(Tree.of(texts)).servers}


@pytest.mark.parametrize("above", [{}, {"scripts/load.py": "import importlib\nimportlib.import_module(x)"}])
def test_neighbours_change_nothing(above):
    names = ("first", "second")
    together = {f"src/{name}/{file}": text for name in names for file, text in project(name).items()}
    alone = facts(project("first")) | facts(project("second"))
    assert alone == {f"acme.{name}.server": [f"ping_{name}", "lost off"] for name in names}
    assert facts(together | above) == alone


def test_a_neighbour_that_is_imported_is_read():
    texts = {
        "app/pyproject.toml": "",
        "app/server.py": "from kit import make\nmcp = make()\n@mcp.tool\ndef ping(): ...\nmcp.run()",
        "lib/pyproject.toml": "",
        "lib/src/kit.py": "from fastmcp import FastMCP\ndef make(): return FastMCP('demo')",
    }
    assert ["ping"] in [standing(it) for it in read(Tree.of(texts)).servers]
