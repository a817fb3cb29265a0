import pytest

from conformance.checking.engine import check_sources
from conformance.source.tree import Tree
from tests.checking.support import settings

PYTHON = """import contextlib, os, pathlib, subprocess
from fastmcp import FastMCP
mcp = FastMCP("shop")
@mcp.tool
def load():
    {}
"""
JAVA = """import io.quarkiverse.mcp.server.Tool;
class Shop {{ @Tool String load() throws Exception {{ {}; return ""; }} }}
"""


@pytest.mark.parametrize(
    ("name", "frame", "statement"),
    [
        ("server.py", PYTHON, "os.chdir(FOLDER)"),
        ("server.py", PYTHON, "os.chdir(path=pathlib.Path(FOLDER) / 'data')"),
        ("server.py", PYTHON, "with contextlib.chdir(FOLDER): pass"),
        ("server.py", PYTHON, "subprocess.run(['ls'], cwd=FOLDER)"),
        ("Shop.java", JAVA, 'new ProcessBuilder("ls").directory(new java.io.File(FOLDER)).start()'),
        ("Shop.java", JAVA, 'new ProcessBuilder().command("ls").directory(new java.io.File(FOLDER)).start()'),
    ],
)
@pytest.mark.parametrize(("folder", "status"), [("/home/ann/shop", "fail"), ("/home/app/shop", "pass")])
def test_a_working_folder_in_a_home(name, frame, statement, folder, status):
    tree = Tree.of({name: frame.format(statement.replace("FOLDER", f'"{folder}"'))})
    assert check_sources(tree, settings("default")).rules["absolute-data-path"] == status
