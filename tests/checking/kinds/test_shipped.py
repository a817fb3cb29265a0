import pytest

from conformance.checking.engine import check_sources
from conformance.source.tree import Tree
from tests.checking.support import settings

PYTHON = """import json, os
from importlib import resources
from pathlib import Path
from fastmcp import FastMCP
mcp = FastMCP("shop")
HERE = Path(__file__).parent
{top}
@mcp.tool
def find(name: str):
    {body}
"""
JAVA = """package shop;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.quarkiverse.mcp.server.Tool;
class Shop {{ @Tool String find() throws Exception {{ {} return "x"; }} }}
"""
POM = "<project><groupId>org.example</groupId><artifactId>shop</artifactId>{}</project>"
ROWS = '[{"name": "tea", "parts": []}]'
LOAD = 'ROWS = json.loads((HERE / "rows.json").read_text())'
ABSENT = '(HERE / "gone.json").read_text()'


def report(files):
    return check_sources(Tree.of(files), settings("workshop"))


def status(files):
    return report(files).rules["data-file-usable"]


def python(top="", body="return name", **others):
    files = {"requirements.txt": "fastmcp", "rows.json": ROWS, "bad.json": "[1,]", "pack/__init__.py": ""}
    return files | {"server.py": PYTHON.format(top=top, body=body)} | others


def java(body, build=""):
    return {
        "pom.xml": POM.format(build),
        "src/main/java/shop/Shop.java": JAVA.format(body),
        "src/main/resources/shop/rows.json": ROWS,
        "src/main/resources/bad.json": "[1,]",
    }


@pytest.mark.parametrize(
    ("top", "body"),
    [
        (ABSENT, "return name"),
        ("import pathlib as paths", 'return paths.Path(__file__).with_name("gone.json").read_text()'),
        ("", 'return open(os.path.join(os.path.dirname(__file__), "data", "rows.json")).read()'),
        ("", 'return resources.files("pack").joinpath("rows.json").read_text()'),
        ('P = HERE / "gone.json"\nif not P.exists(): raise OSError()\nP.read_text()', "return name"),
        ('with open(HERE / "bad.json") as f: json.load(f)', "return name"),
        (LOAD, 'return [it["owner"] for it in ROWS if it["name"] == name]'),
        (LOAD, 'return {it["name"]: it for it in ROWS}[name]["owner"]'),
        (LOAD, 'return next(it for it in ROWS if name in it["name"])["owner"]'),
    ],
)
def test_python_data_that_cannot_be_used(top, body):
    assert status(python(top, body)) == "fail"


@pytest.mark.parametrize(
    ("top", "body"),
    [
        (LOAD, 'return [it["name"] for it in ROWS]'),
        (f"try: {ABSENT}\nexcept OSError: pass", "return name"),
        (f"def load(): return {ABSENT}\ntry: load()\nexcept OSError: pass", "return name"),
        ('P = HERE / "gone.json"\nX = P.read_text() if P.exists() else ""', "return name"),
        ('P = Path(os.getenv("DATA", HERE / "gone.json"))', "return P.read_text()"),
        ('(HERE / "gone.json").write_text("[]")', f"return {ABSENT}"),
        (f"def unused(): return {ABSENT}", "return name"),
        ("", 'return (HERE / "ROWS.json").read_text()'),
        ("", 'return (HERE / name / "gone.json").read_text()'),
        ("", 'return json.loads((HERE / "bad.json").read_text().replace(",]", "]"))'),
        (LOAD + '\nfor it in ROWS: it["owner"] = 1', 'return ROWS[0]["owner"]'),
        (LOAD, 'return [it["owner"] for it in ROWS if "owner" in it]'),
        (LOAD, 'return [it["owner"] for it in ROWS if it["name"] == "coffee"]'),
        (LOAD, 'return [part["owner"] for it in ROWS for part in it["parts"]]'),
        (LOAD, 'return [{**it, "owner": 1} for it in ROWS][0]["owner"]'),
        (LOAD, 'return {"owner": ROWS[0]}["owner"]'),
        (LOAD, 'try: return ROWS[0]["owner"]\n    except KeyError: return ""'),
    ],
)
def test_python_data_that_may_work(top, body):
    assert status(python(top, body)) == "pass"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('return [it["name"] for it in ROWS]', "fail"),
        ('for it in sorted(ROWS): return it["name"]', "fail"),
        ('return [it["name"] for it in ROWS["rows"]]', "pass"),
        ('return [ROWS[key][0]["name"] for key in ROWS]', "pass"),
        ('return [it[0]["name"] for it in ROWS.values()]', "pass"),
        ('return [it[0]["name"] for key, it in ROWS.items()]', "pass"),
        ('return [it["name"] for it in ROWS.get("rows", ROWS)]', "pass"),
        ('return [it["name"] for it in ROWS] if isinstance(ROWS, list) else []', "pass"),
        ('return [] if "rows" in ROWS else [it["name"] for it in ROWS]', "pass"),
        ('try: return [it["name"] for it in ROWS]\n    except TypeError: return []', "pass"),
    ],
)
def test_an_object_that_is_taken_for_a_list(body, expected):
    assert status(python(LOAD, body, **{"rows.json": f'{{"rows": {ROWS}}}'})) == expected


@pytest.mark.parametrize("other", ["Makefile", ".gitignore", "fetch.sh"])
def test_a_file_that_a_step_may_supply(other):
    assert status(python(ABSENT, **{other: "gone.json"})) == "pass"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('getClass().getResourceAsStream("/rows.json").read();', "fail"),
        ('getClass().getClassLoader().getResourceAsStream("rows.json").read();', "fail"),
        (
            'var in = getClass().getResourceAsStream("/a.json"); if (in == null) throw new Exception();',
            "fail",
        ),
        ('new ObjectMapper().readTree(getClass().getResourceAsStream("/bad.json"));', "fail"),
        ('getClass().getResourceAsStream("rows.json").read();', "pass"),
        ('new ObjectMapper().readTree(getClass().getResourceAsStream("/shop/rows.json"));', "pass"),
        ('getClass().getResourceAsStream("/META-INF/a.json").read();', "pass"),
        ('var in = getClass().getResourceAsStream("/a.json"); if (in == null) return "";', "pass"),
        ('java.util.Optional.ofNullable(getClass().getResourceAsStream("/a.json"));', "pass"),
        ('try { getClass().getResourceAsStream("/a.json").read(); } catch (Exception e) { }', "pass"),
    ],
)
def test_java_resources(body, expected):
    assert status(java(body)) == expected


def test_a_build_that_moves_resources():
    body = 'getClass().getResourceAsStream("/rows.json").read();'
    assert status(java(body, "<build><resources></resources></build>")) == "pass"


@pytest.mark.parametrize(
    ("uri", "parameters", "starts"),
    [
        ("shop://{name}", "item: str", False),
        ("shop://{name}", "", False),
        ("shop://{name}", "name: str, size: int", False),
        ("shop://all", "name: str", False),
        ("shop://{name}", "name: str, size: int = 1", True),
    ],
)
def test_a_uri_that_the_sdk_refuses_caps_the_score(uri, parameters, starts):
    found = report(python(f'@mcp.resource("{uri}")\ndef card({parameters}): return "x"'))
    assert (found.score > 4) == starts
    assert "server-starts" not in {it.rule for it in found.findings}
