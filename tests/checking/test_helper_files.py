import pytest

from tests.checking.projects import HEAD, labels, refusal, run, tool, write

pytestmark = pytest.mark.usefixtures("project")
JAVA = "src/main/java/shop"
TOOLS = """package shop;
import io.quarkiverse.mcp.server.Tool;
public class Tools {
    @Tool(description = Texts.FIND) String findIt() { return ""; }
}"""


@pytest.mark.parametrize("helper", ["texts", "lib.texts"])
def test_a_python_helper_checks_the_servers_that_import_it(helper):
    path = helper.replace(".", "/") + ".py"
    write({"pyproject.toml": "", path: "A = 1", "middle.py": f"from {helper} import A", "unused.py": ""})
    write({"prose.py": f'"""Not {helper}."""\n' + HEAD + tool("findProse")})
    write({"first.py": "import middle\n" + HEAD + tool("findIt"), "two.py": HEAD + tool("findOther")})
    assert labels(run(path, select=("tool-name-snake-case",))) == ["findIt"]
    assert len(run("first.py", path, "middle.py").servers) == len(run(path, "first.py").servers) == 1
    assert refusal(run, "unused.py").startswith("unused.py: no MCP server found")


def test_a_java_helper_checks_its_server():
    texts = 'package shop; class Texts { static final String FIND = "Look one record up by its key."; }'
    write({"pom.xml": "<project/>", f"{JAVA}/Tools.java": TOOLS, f"{JAVA}/Texts.java": texts})
    assert labels(run(f"{JAVA}/Texts.java", select=("tool-name-snake-case",))) == ["findIt"]


def test_the_baseline_of_other_servers_is_left_alone():
    write({"texts.py": "", "first.py": "import texts\n" + HEAD + tool("aB"), "two.py": HEAD + tool("cD")})
    run(write_baseline="old.json")
    report = run("texts.py", baseline="old.json")
    assert (report.exit_status, report.notices) == (0, ())
