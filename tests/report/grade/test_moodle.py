import csv
import html
import io
import re
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner
from openpyxl import load_workbook

from conformance.checking.settings import load_settings
from conformance.cli import main
from conformance.grade.results import Flag, Grades, Submission
from conformance.model.errors import UsageError
from conformance.report.grade.outputs import write_grades
from tests.grade.classroom import python_project, under, write

ENGLISH = "Identifier,Full name,Group,Grade,Maximum grade,Feedback comments"
FRENCH = "Identifiant,Nom complet,Groupe,Note,Note maximale,Feedback par commentaires"
TEAMS = [("Ann Lee", "Blue"), ("Bo Roy", "Red"), ("Cy Day", "Red"), ("Di Fox", "Green")]


@pytest.fixture(autouse=True)
def _in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save_sheet(people, header=ENGLISH, encoding="utf-8"):
    """Participants are numbered from 7."""
    rows = [f"Participant {number},{name},{group},,20.00," for number, (name, group) in enumerate(people, 7)]
    Path("sheet.csv").write_text("\n".join([header, *rows]), encoding)


def work(name, moodle_id, mark=12.0, **more):
    return Submission(name=name, moodle_id=moodle_id, status="graded", score=mark / 2, mark=mark, **more)


def filled(*submissions, encoding="utf-8"):
    settings = load_settings("workshop")
    grades = Grades(submissions=submissions, scale=20.0, profile="workshop", lang="en", settings=settings)
    write_grades(grades, "out", worksheet="sheet.csv")
    return list(csv.reader(io.StringIO(Path("out/moodle-worksheet.csv").read_text(encoding))))[1:]


def marks(*submissions):
    return [row[3] for row in filled(*submissions)]


@pytest.mark.parametrize("header", [ENGLISH, FRENCH])
def test_every_member_gets_the_groups_mark_and_the_others_are_listed(header, capsys):
    save_sheet(TEAMS, header)
    rows = filled(work("Blue", "8", 9.0), work("Red", "7"))
    assert [row[3] for row in rows] == ["9.00", "12.00", "12.00", ""]
    assert [row[5] for row in rows[2:]] == ["<p>Mark: 12/20</p>", ""]
    assert "no submission, so no mark, for Di Fox." in capsys.readouterr().err
    _, absent = Path("out/class.html").read_text("utf-8").split("<h2>Handed in nothing</h2>")
    assert absent.count("Di Fox") == 1
    assert list(load_workbook("out/grades.xlsx")["No submission"].values)[1:] == [("Di Fox", "10", "Green")]


@pytest.mark.parametrize(
    ("person", "folder", "moodle_id"),
    [
        (("Ann Lee", "R&D: l'équipe_1"), "Ramp;D léquipe 1", "3"),
        (("Ann Lee", "Default group"), "Default group", None),
        (("Ann Lee", "Blue"), "Blue-Ann Lee", "7"),
        (("", "Blue"), "Blue", "3"),
        (("", "Blue"), "Blue-Participant", "7"),
        (("Ann Lee", ""), "Participant 7", "7"),
        (("Zoé O'Neil", ""), "ONEIL Zoe", "7"),
        (("Ann Lee", ""), "Ann Lee (7)", "7"),
    ],
)
def test_a_name_is_recognised_as_moodle_writes_it_on_a_folder(person, folder, moodle_id):
    save_sheet([person, ("Bo Roy", "")])
    assert marks(work(folder, moodle_id)) == ["12.00", ""]


def test_groups_that_a_folder_cannot_tell_apart_get_no_mark():
    save_sheet([("Ann Lee", "1/2"), ("Bo Roy", "12")])
    assert marks(work("12", "7")) == ["", ""]


@pytest.mark.parametrize(
    ("people", "header", "folder"),
    [
        ([("Ann Lee", "")], ENGLISH, "Ann Roy"),
        (TEAMS, FRENCH, "Pink"),
        (TEAMS, FRENCH, "Lee"),
        ([("", "Blue")], ENGLISH, "Pink"),
        (TEAMS, "ID,Name,Gruppe,Bewertung,Bestwertung,Kommentar", "Red"),
    ],
)
def test_names_and_ids_that_disagree_are_refused(people, header, folder):
    save_sheet(people, header)
    with pytest.raises(UsageError, match=rf"sheet.csv: line 2: participant 7 is .* from {folder};"):
        filled(work(folder, "7"))
    assert not Path("out").exists()


def test_they_are_refused_before_anyone_is_marked(tmp_path, monkeypatch):
    save_sheet(TEAMS)
    write(tmp_path, under("class/Pink_7_assignsubmission_file", python_project()))
    monkeypatch.setattr("conformance.cli.grade.grade_class", None)
    result = CliRunner().invoke(main, ["grade", "class", "--output", "out", "--worksheet", "sheet.csv"])
    assert (result.exit_code, "participant 7 is Ann Lee" in result.output) == (2, True)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_students_text_stays_text_in_a_comment(encoding):
    save_sheet([("Zoé", "")], encoding=encoding)
    text = '=1 <b>x</b> &amp; ";=2, = -3;@a 李+1'
    [row] = filled(work("Zoé", "7", flags=(Flag("left-out", text),)), encoding=encoding)
    shown = re.fullmatch("<p>Mark: 12/20</p><ul><li>([^<>]*)</li></ul>", row[5])
    assert html.unescape(shown[1]) == text
    assert not any(piece.strip().startswith(tuple("=+-@")) for piece in re.split("[;,]", row[5]))


def test_the_zip_has_each_page_where_moodle_looks_for_its_id():
    save_sheet(TEAMS)
    filled(work("a_1", "31"), work("a 1", "32"), work(".NET", "33"), work("Default group", None))
    with zipfile.ZipFile("out/moodle-feedback.zip") as archive:
        assert archive.namelist() == [
            f"{start}_assignsubmission_file_/feedback.html" for start in ("a-1_31", "a-1-2_32", "NET_33")
        ]
        assert archive.read(archive.namelist()[2]) == Path("out/feedback/NET.html").read_bytes()
