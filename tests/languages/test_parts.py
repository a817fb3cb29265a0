import pytest

from conformance.checking import check_sources, load_settings
from conformance.languages import open_tree
from conformance.languages.parts import MANY, parts
from conformance.model.errors import NoServerError
from tests.shop import JAVA, SERVER, fill


def each_project(files):
    return {f"s{number}/{name}": text for number in range(MANY) for name, text in files.items()}


def pom(artifact, more=""):
    return f"<project><artifactId>{artifact}</artifactId>{more}</project>"


FILES = each_project({"server.py": SERVER, "requirements.txt": "mcp\n"})
JAVA_FILES = each_project({"pom.xml": pom("shop"), "Shop.java": JAVA.format("", '"Finds one item by name."')})
USES_CORE = "<dependencies><dependency><artifactId>core</artifactId></dependency></dependencies>"


@pytest.mark.parametrize(
    ("files", "count"),
    [
        (FILES, MANY),
        (FILES | {"s0/shared.py": "", "s1/a.py": "import shared"}, 0),
        (FILES | {"s0/own.py": "", "s1/own.py": "", "s1/a.py": "import own"}, MANY),
        (FILES | {"pyproject.toml": ""}, 0),
        (FILES | {"loose/a.py": ""}, 0),
        (JAVA_FILES, MANY),
        (JAVA_FILES | {"s0/pom.xml": pom("core")}, MANY),
        (JAVA_FILES | {"s0/pom.xml": pom("core"), "s1/pom.xml": pom("shop", USES_CORE)}, 0),
        (JAVA_FILES | {"s1/settings.gradle": "includeBuild '../s2'"}, 0),
        (JAVA_FILES | {"pom.xml": pom("all")}, 0),
    ],
)
def test_only_unrelated_projects_are_split(tmp_path, files, count):
    assert len(parts(open_tree(fill(tmp_path, files)))) == count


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
