import ast
import csv
import html
import inspect
import json
import re

import pytest
from click.testing import CliRunner
from openpyxl import load_workbook

from conformance.checking.translation import Words
from conformance.cli import main
from conformance.grade import unpacking
from conformance.source import archives
from tests.grade.classroom import encrypted, java_project, python_project, under, write, zipped

GOOD = python_project()
BROKEN = under("bo", GOOD | {"server.py": GOOD["server.py"].replace("-> str:", "-> str", 1)})
ENGLISH = re.compile(r"\b(?:the|it|its|is|are|not|no|than|at|found)\b")


@pytest.fixture
def grade(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(files, lang, *options):
        write(tmp_path / "class", files)
        words = ["grade", "class", "--output", "out", "--format", "json", "--lang", lang, *options]
        return {
            each["name"]: each for each in json.loads(CliRunner().invoke(main, words).stdout)["submissions"]
        }

    return run


@pytest.mark.parametrize(("lang", "state", "delimiter"), [("en", "no mark", ","), ("fr", "sans note", ";")])
def test_a_student_without_a_mark_is_not_called_graded(grade, tmp_path, lang, state, delimiter):
    al = grade(under("al/a", GOOD) | under("al/b", java_project()), lang)["al"]
    _, row = csv.reader(
        (tmp_path / "out/grades.csv").read_text("utf-8-sig").splitlines(), delimiter=delimiter
    )
    assert (al["status"], row[2], row[-1]) == ("graded", state, al["flags"][0]["message"])
    assert load_workbook(tmp_path / "out/grades.xlsx").worksheets[0]["C2"].value == state
    assert f"({state})" in (tmp_path / "out/class.html").read_text("utf-8")


def test_causes_follow_the_language(grade):
    handed = {
        "cut.zip": (zipped(GOOD)[:200], "endommagée"),
        "rar.rar": (b"Rar!\x1a\x07\x00", "RAR n’est pas lu"),
        "locked.zip": (encrypted(GOOD), "mot de passe (fichier pyproject.toml)"),
        "out.zip": (zipped({"../a.py": ""}), "le chemin «\u00a0../a.py\u00a0» sort"),
        "empty.zip": (b"", "fichier vide"),
        "hollow.zip": (zipped({}), "aucun fichier"),
        "pdf.zip": (zipped({"a.pdf": ""}), "aucune source Java, Python, TypeScript ou JavaScript"),
        "one.py": ("print()", "son seul fichier source"),
        "two.zip": (zipped({"a.py": "", "b.py": ""}), "aucun de ses 2 fichiers"),
        "broken.py": ("import fastmcp\nx = = 1", "n’a pu être lu\u00a0: broken.py:2: invalid syntax"),
    }
    graded = grade({name: content for name, (content, _) in handed.items()}, "fr")
    for name, (_, words) in handed.items():
        cause = graded[name.partition(".")[0]]["cause"]
        assert words in cause
        assert not ENGLISH.search(cause), cause


@pytest.mark.parametrize("module", [archives, unpacking])
def test_every_archive_cause_has_its_french(module):
    causes = [
        "".join(part.value if isinstance(part, ast.Constant) else "7" for part in parts)
        for call in ast.walk(ast.parse(inspect.getsource(module)))
        if isinstance(call, ast.Call) and getattr(call.func, "id", "") in ("ArchiveError", "UnsafeArchive")
        for parts in [getattr(call.args[0], "values", call.args)]
    ]
    assert causes
    for cause in causes:
        assert not ENGLISH.search(Words("fr").error(re.sub("^7 archives", "7z archives", cause))), cause


def test_numbers_are_written_the_french_way():
    assert (
        Words("fr").error("it holds more than 20,000 files")
        == "le rendu contient plus de 20\u00a0000 fichiers"
    )


@pytest.mark.parametrize("beside", [{}, under("bo/other", GOOD)])
def test_a_server_that_does_not_parse_gets_its_finding(grade, tmp_path, beside):
    files = {name.replace("bo/", "bo/tp/"): text for name, text in BROKEN.items()}
    bo = grade(files | beside, "fr", "--gradescope", "--server", "tp")["bo"]
    [finding] = bo["findings"]
    assert (bo["status"], bo["mark"], bo["rules"], finding["rule"]) == (
        "unreadable",
        None,
        [],
        "source-parses",
    )
    page = html.unescape(re.sub("<[^>]*>", "", (tmp_path / "out/feedback/bo.html").read_text("utf-8")))
    assert "def find_service(name: " in page
    assert finding["fix"] in page
    results = json.loads((tmp_path / "out/results.json").read_text("utf-8"))
    assert finding["fix"] in results["output"]
    assert (results["score"], results["tests"][0]["status"]) == (0, "failed")
    assert set(list(load_workbook(tmp_path / "out/grades.xlsx").worksheets[1].values)[1]) == {"bo", None}
