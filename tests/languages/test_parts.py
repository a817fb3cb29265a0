import json

import pytest

from conformance.checking import check_sources, load_settings
from conformance.languages import is_source, open_tree
from conformance.languages.parts import MANY, parts
from conformance.model.errors import NoServerError
from tests.languages.typescript.repositories import package
from tests.shop import JAVA, SERVER, fill


def each_project(files):
    return {f"s{number}/{name}": text for number in range(MANY) for name, text in files.items()}


def pom(artifact, more=""):
    return f"<project><artifactId>{artifact}</artifactId>{more}</project>"


DEFAULT = load_settings()
DEPENDS = {"dependencies": {"@modelcontextprotocol/sdk": "^1.20.0"}}
PYTHON = {"server.py": SERVER, "requirements.txt": "mcp\n"}
FILES = each_project(PYTHON)
JAVA_FILES = each_project({"pom.xml": pom("shop"), "Shop.java": JAVA.format("", '"Finds one item by name."')})
USES_CORE = "<dependencies><dependency><artifactId>core</artifactId></dependency></dependencies>"


THREE = {f"all/{it}/{name}": text for it in "abc" for name, text in PYTHON.items()}
PACKAGES = {name: text for it in "abc" for name, text in package(f"all/{it}/").items()}
PACKAGES |= {f"all/{it}/package.json": json.dumps({"name": f"@shop/{it}", **DEPENDS}) for it in "abc"}
APART, TIED = ["a", "b", "c"], ["ab", "c"]


def sets_of(folder, files):
    """Each as the letters of its projects, with a dot for sources outside them."""
    found = parts(open_tree(fill(folder, files)))
    sources = ([it for it in part.names if is_source(it)] for part in found)
    return sorted(
        "".join(sorted({it[4] if it.startswith("all/") else "." for it in names})) for names in sources
    )


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("import shared", TIED),
        ("import os, shared as common", TIED),
        ("if True: from shared import name", TIED),
        ("from space.of_b import name", TIED),
        ("from space import (  # both\n    of_a,\n    of_b,\n)", TIED),
        ("from space \\\n    import of_b", TIED),
        ("from ..b import shared", TIED),
        ("from all.b.shared import name", TIED),
        ("importlib.import_module('shared')", TIED),
        ("from space import of_a", APART),
        ("import server", APART),
        ("import inner", APART),
        ("from pydantic import shared", APART),
        ("from mcp.server import Server", APART),
        ("# We used to import shared", APART),
    ],
)
def test_a_python_project_is_read_with_those_that_it_may_import(tmp_path, code, expected):
    modules = ["a/space/of_a", "b/space/of_b", "b/shared", "b/mcp/server", "b/pkg/__init__", "b/pkg/inner"]
    files = THREE | {f"all/{it}.py": "" for it in modules} | {"all/a/use.py": code}
    assert sets_of(tmp_path, files) == expected


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ({"pyproject.toml": "", "uv.lock": ""}, APART),
        ({"deploy/requirements.txt": "httpx"}, APART),
        ({"scripts/release.py": ""}, [".", *APART]),
        ({"shared.py": "", "all/a/use.py": "import shared"}, [".a", "b", "c"]),
        ({"all/a/own.py": "", "run.py": "import own"}, [".a", "b", "c"]),
        ({"all/a/x.py": "import y", "all/b/y.py": "import z", "all/c/z.py": ""}, []),
        ({"all/a/demo/requirements.txt": "", "all/a/demo/main.py": ""}, APART),
        ({"all/pyproject.toml": ""}, []),
        # To Python these folders are no projects, so their sources belong to the root.
        ({"all/d/package.json": "{}", "all/d/x.py": "", "x.py": ""}, [".d", *APART]),
        ({"all/a/__init__.py": "", "x.py": ""}, [".a", "b", "c"]),
    ],
)
def test_projects_are_found_at_any_depth(tmp_path, more, expected):
    assert sets_of(tmp_path, THREE | more) == expected


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ({"package.json": '{"dependencies": {"@shop/a": "*"}}', "tsconfig.json": "{}"}, APART),
        ({"all/a/tsconfig.json": '{"extends": "../../tsconfig.json"}', "tsconfig.json": "{}"}, APART),
        ({"all/a/tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["./src/*"]}}}'}, APART),
        ({"all/a/src/use.ts": 'import "../package.json"'}, APART),
        ({"all/a/src/use.ts": 'import { x } from "@shop/b/tools"'}, TIED),
        ({"all/a/src/use.ts": 'const x = require("../../b/src/server")'}, TIED),
        ({"all/a/tsconfig.json": '{"compilerOptions": {"paths": {"b/*": ["../b/src/*"]}}}'}, TIED),
        ({"tsconfig.json": '{"compilerOptions": {"paths": {"b/*": ["all/b/src/*"]}}}'}, []),
        ({"tsconfig.json": '{"compilerOptions": {"baseUrl": "."}}'}, []),
    ],
)
def test_a_package_is_read_with_those_that_it_may_import(tmp_path, more, expected):
    assert sets_of(tmp_path, PACKAGES | more) == expected


@pytest.mark.parametrize(
    ("files", "count"),
    [
        (JAVA_FILES, MANY),
        ({name: text for name, text in JAVA_FILES.items() if not name.startswith("s0/")}, 0),
        (JAVA_FILES | {"s0/pom.xml": pom("core")}, MANY),
        (JAVA_FILES | {"s0/pom.xml": pom("core"), "s1/pom.xml": pom("shop", USES_CORE)}, MANY - 1),
        (JAVA_FILES | {"s1/settings.gradle": "includeBuild '../s2'"}, MANY - 1),
        (JAVA_FILES | {"pom.xml": pom("all")}, 0),
    ],
)
def test_java_modules_are_split_only_in_a_large_collection(tmp_path, files, count):
    assert len(parts(open_tree(fill(tmp_path, files)))) == count


def test_a_part_inherits_the_manifest_above_it(tmp_path):
    files = {"pyproject.toml": "[project", **THREE, "run.py": SERVER}
    split, whole = (
        check_sources([fill(tmp_path, files)], DEFAULT),
        check_sources(open_tree(tmp_path), DEFAULT),
    )
    assert len(split.servers) == 4
    assert sorted(split.findings, key=str) == sorted(whole.findings, key=str) != []


def test_a_baseline_keeps_what_a_broken_file_in_one_part_hides(tmp_path):
    folder, baseline = tmp_path / "repository", tmp_path / "accepted.json"
    fill(folder, THREE | {"all/a/server.py": SERVER.replace("find_item", "findItem")})
    check_sources([folder], DEFAULT, write_baseline=baseline)
    fill(folder, {"all/a/server.py": "def ("})
    check_sources([folder], DEFAULT, write_baseline=baseline)
    assert "findItem" in baseline.read_text()


@pytest.mark.parametrize("home", ["all/a", "all/b"])
def test_a_folder_named_mcp_does_not_hide_the_sdk_from_a_dotted_import(tmp_path, home):
    code = f"import mcp.server.stdio\nopened = mcp.server.stdio.stdio_server\n{SERVER}"
    own = {f"{home}/src/mcp/__init__.py": "", f"{home}/src/mcp/server.py": "port = 1\n"}
    report = check_sources(open_tree(fill(tmp_path, THREE | own | {"all/a/server.py": code})), DEFAULT)
    assert report.rules["server-starts"] == "pass"


@pytest.mark.parametrize(
    "files",
    [
        FILES | {"s3/server.py": "def (", "s4/requirements.txt": ""},
        JAVA_FILES | {"s3/Shop.java": "class {", "s4/pom.xml": "<project>"},
    ],
)
def test_the_report_is_the_same(tmp_path, files):
    folder = fill(tmp_path / "all", files)
    (tmp_path / "outside.py").write_text(SERVER)
    (folder / "s5/linked.py").symlink_to(tmp_path / "outside.py")
    (folder / "linked.py").symlink_to(tmp_path / "outside.py")
    split, whole = check_sources([folder], load_settings()), check_sources(open_tree(folder), load_settings())
    assert sorted(split.stray_findings, key=str) == sorted(whole.stray_findings, key=str)
    assert len(split.stray_findings) == 3
    assert (split.servers, split.rules, split.score) == (whole.servers, whole.rules, whole.score)


def test_many_projects_without_a_server_are_refused(tmp_path):
    fill(tmp_path, each_project({"main.py": "", "requirements.txt": ""}))
    with pytest.raises(NoServerError, match=f"in its {MANY} source files"):
        check_sources([tmp_path], load_settings())
