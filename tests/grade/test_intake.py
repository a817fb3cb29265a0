import pytest

from conformance.checking.settings import load_settings
from conformance.grade.examining import examine
from conformance.grade.run import grade_class
from conformance.model.errors import UsageError
from conformance.source.archives import Limits
from tests.grade.classroom import JAVA, expected, java_project, python_project, tarred, under, write, zipped

GOOD, CAMEL = python_project(), python_project("camel")
BAD_TOOL = "from server import mcp\n@mcp.tool\ndef badName(x: str): ...\n"
BAD_CLASS = """package shop;
public class Extra { @io.quarkiverse.mcp.server.Tool String badName(String x) { return x; } }"""


@pytest.fixture
def grade(tmp_path):
    def run(files, path="", **options):
        folder = write(tmp_path / "class", files)
        grades = grade_class(folder / path, load_settings("workshop"), **options)
        return {each.name: each for each in grades.submissions}

    return run


def scores(graded):
    return {name: each.score for name, each in graded.items()}


def kinds(submission):
    return [flag.kind for flag in submission.flags]


def test_folder_of_projects_archives_and_loose_files(grade):
    told = []
    files = under("Zoé", GOOD) | {"bob.zip": zipped(CAMEL), "Émile.tgz": tarred(under("a/b", GOOD))}
    graded = grade(files | {"dan.py": GOOD["server.py"], "list.csv": "", ".DS_Store": ""}, warn=told.append)
    assert list(graded) == ["bob", "dan", "Émile", "Zoé"]
    assert [graded[name].score for name in ("bob", "Émile", "Zoé")] == [expected("camel"), 10, 10]
    assert 0 < graded["dan"].score < 10
    assert [message.partition(":")[0] for message in told] == ["list.csv"]


@pytest.mark.parametrize("wrapper", ["", "TP1/"])
@pytest.mark.parametrize("as_zip", [False, True])
def test_moodle_modes(grade, wrapper, as_zip):
    files = {f"Ann_Lee_7_assignsubmission_file_{name}": text for name, text in GOOD.items()}
    files["Ann_Lee_7_assignsubmission_onlinetext/onlinetext.html"] = "hello"
    files["Participant_8_assignsubmission_file_/tp.zip"] = zipped(CAMEL)
    files = {wrapper + name: content for name, content in files.items()}
    graded = grade({"all.zip": zipped(files)}, "all.zip") if as_zip else grade(files)
    assert scores(graded) == {"Ann_Lee": 10, "Participant 8": expected("camel")}
    assert [each.moodle_id for each in graded.values()] == ["7", "8"]


def test_a_folder_and_an_archive_of_one_name(grade):
    graded = grade(under("al", GOOD) | {"al.zip": zipped(java_project("camel"))})
    assert scores(graded) == {"al (al.zip)": expected("camel"), "al (al/)": 10}
    assert all(kinds(each) == ["same-name"] for each in graded.values())


def test_damage_in_the_class_zip_costs_one_student(grade):
    data = bytearray(zipped(under("al", GOOD) | under("bo", GOOD)))
    data[55] ^= 0xFF
    graded = grade({"all.zip": bytes(data)}, "all.zip")
    assert scores(graded) == {"al": None, "bo": 10}
    assert "damaged" in graded["al"].cause


def test_limits_are_each_students_own(grade):
    nested = zipped({"b.zip": zipped({"c.zip": zipped({"d.zip": zipped(GOOD)})})})
    many = {f"{number}.txt": "" for number in range(20)}
    installed = under(".venv/lib/site-packages", many)
    files = {"al.zip": nested, "bo.zip": zipped(GOOD | many), "cy.zip": zipped(GOOD | installed)}
    graded = grade(files, limits=Limits(files=10))
    assert "nested more than 3" in graded["al"].cause
    assert "more than 10 files" in graded["bo"].cause
    assert scores(graded) == {"al": None, "bo": None, "cy": 10}


def test_sources_zipped_beside_their_manifest(grade):
    files = java_project()
    assert scores(grade({"al/pom.xml": files.pop("pom.xml"), "al/src.zip": zipped(files)})) == {"al": 10}


def test_an_archive_inside_a_project_stays_shut(grade):
    assert scores(grade(under("al", GOOD | {"old.zip": zipped(CAMEL)}))) == {"al": 10}


def test_links_are_not_followed(grade, tmp_path):
    write(tmp_path, under("elsewhere", GOOD) | under("class/bo", GOOD))
    (tmp_path / "class/al").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "class/bo/more").symlink_to(tmp_path / "elsewhere")
    graded = grade({})
    assert scores(graded) == {"al": None, "bo": 10}
    assert "link" in graded["al"].cause
    assert kinds(graded["bo"]) == ["left-out"]


def test_broken_sources(grade):
    graded = grade(under("al", GOOD | {"util.py": "def ("}) | under("bo", GOOD | {"server.py": "def ("}))
    assert graded["al"].score == 4
    assert (graded["bo"].status, graded["bo"].mark) == ("unreadable", None)
    assert "server.py:1" in graded["bo"].cause


def test_paths_start_from_the_project(grade):
    graded = grade({"al.zip": zipped(under("TP/v2", java_project("camel")) | {"TP/report.pdf": ""})})
    assert [each.location.path for each in graded["al"].report.findings] == [f"{JAVA}Shop.java"]


def test_a_student_cannot_choose_what_is_checked(grade):
    comment = "# mcp-conformance: ignore[tool-name-snake-case] mine\n"
    files = CAMEL | {
        "server.py": CAMEL["server.py"].replace("@mcp.tool\n", f"{comment}@mcp.tool\n"),
        "mcp-conformance.toml": 'format-version = 1\nignore = ["tool-name-snake-case"]',
        ".gitignore": "server.py",
    }
    graded = grade(under("al", files))["al"]
    assert (graded.score, len(graded.report.findings)) == (expected("camel"), 1)


@pytest.mark.parametrize("folder", ["build", "tests", "node_modules", "env"])
@pytest.mark.parametrize("imported", [False, True])
def test_hiding_python_gains_nothing(grade, folder, imported):
    def project(place):
        entry = f"import {place}.extra\n" if imported else ""
        return GOOD | {f"{place}/extra.py": BAD_TOOL, "server.py": GOOD["server.py"] + entry}

    graded = grade(under("open", project("more")) | under("hidden", project(folder) | {"env/pyvenv.cfg": ""}))
    assert graded["hidden"].score == graded["open"].score < 10


def test_an_imported_module_is_the_servers_wherever_it_lies(tmp_path):
    files = GOOD | {"server.py": GOOD["server.py"].replace("import store", "from build import store")}
    files["build/store.py"] = files.pop("store.py")
    found = examine((), write(tmp_path, files), load_settings("workshop"))
    assert found.report.score == 10
    assert "build/store.py" in found.sources.files  # what the judge is shown


def test_hiding_java_gains_nothing(grade):
    files = under("open", java_project() | {f"{JAVA}Extra.java": BAD_CLASS})
    graded = grade(files | under("hidden", java_project() | {f"{JAVA}.x/Extra.java": BAD_CLASS}))
    assert graded["hidden"].score == graded["open"].score < 10
    assert kinds(graded["hidden"]) == ["hidden-code", "copy"]


def test_tests_and_stale_copies_cost_nothing(grade):
    java = {f"{place}/Extra.java": BAD_CLASS for place in ("src/test/java", "target", f".history/{JAVA}")}
    python = {"tests/test_it.py": BAD_TOOL, "out/bad.py": "def (", **under("build/lib", CAMEL)}
    assert scores(grade(under("al", java_project() | java) | under("bo", GOOD | python))) == {
        "al": 10,
        "bo": 10,
    }


@pytest.mark.parametrize("project", [python_project, java_project])
@pytest.mark.parametrize(
    ("patterns", "score"),
    [((), None), (["final"], 10), (["mut*"], expected("camel")), (["*"], None), (["other", "final/**"], 10)],
)
def test_several_servers(grade, project, patterns, score):
    files = under("al/final", project()) | under("al/mutant", project("camel"))
    files |= under("al/third", (java_project if project is python_project else python_project)())
    files |= under("bo", project("undescribed"))
    graded = grade(files, servers=patterns)
    assert scores(graded) == {"al": score, "bo": expected("undescribed")}
    assert kinds(graded["al"]) == ([] if score else ["several-servers"])


def test_a_server_is_picked_by_name(grade):
    other = {"copy.py": CAMEL["server.py"].replace('"shop"', '"copy"')}
    assert scores(grade(under("al", GOOD | other), servers=["shop"])) == {"al": 10}


def test_a_readable_copy_does_not_stand_in_for_a_broken_server(grade):
    files = under("al/final", GOOD | {"server.py": "def ("}) | under("al/mutant", CAMEL)
    assert kinds(grade(files)["al"]) == ["several-servers"]
    assert grade(files, servers=["final"])["al"].status == "unreadable"


@pytest.mark.parametrize(("scale", "mark"), [(10, 9.17), (20, 18.33), (100, 91.67)])
def test_scale(grade, scale, mark):
    assert grade(under("al", CAMEL), scale=scale)["al"].mark == mark


@pytest.mark.parametrize(
    ("files", "path", "cause"),
    [
        (GOOD, "", "this is one project"),
        ({"a.txt": ""}, "", "no submission found"),
        ({"a.txt": ""}, "a.txt", "expected a folder"),
        ({"a.txt": ""}, "b", "no such file"),
        ({"a.zip": "PK"}, "a.zip", "damaged"),
    ],
)
def test_no_class(grade, files, path, cause):
    with pytest.raises(UsageError, match=cause):
        grade(files, path)
