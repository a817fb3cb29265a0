import csv
import io
import json
import time
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator
from msgspec.structs import replace
from openpyxl import load_workbook

from conformance.checking.settings import load_settings
from conformance.grade.results import Detail, Flag, Grades, Part, Submission
from conformance.model.errors import UsageError
from conformance.report.grade.folder import LEDGER
from conformance.report.grade.json import grades_document
from conformance.report.grade.moodle import check_worksheet, filled_worksheet
from conformance.report.grade.outputs import file_stems, write_grades
from conformance.report.grade.summary import Standing, spread, standings
from conformance.report.grade.text import print_grades
from conformance.report.json import json_text
from tests.checking.projects import HEAD, SNAKE, run, tool, write

OUT = Path("out")
BROKEN = Submission(name="Bob", moodle_id="13", status="unreadable", cause="not a zip")
ENGLISH = (
    'Identifier,"Full name",Status,Grade,"Maximum Grade","Feedback comments"\n'
    '"Participant 12","Zoé Léa",Submitted,{},100.00,"two\nlines"\n'
    '"Participant 13",Bob,Submitted,,100.00,\n'
    '"Participant 14",Absent,,,100.00,\n'
)


@pytest.fixture
def zoe(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(
        {"zoe/s.py": HEAD + tool("findIt") + tool("get_it").replace("Look one record up", "Fetch a document")}
    )
    report = run("zoe", profile="workshop")
    return Submission(name="Zoé Léa", moodle_id="12", status="graded", score=7.25, mark=14.5, report=report)


def class_of(*submissions, lang="en"):
    settings = load_settings("workshop", lang=lang)
    return Grades(submissions=submissions, scale=20.0, profile="workshop", lang=lang, settings=settings)


def written():
    return {path.relative_to(OUT).as_posix(): path.read_bytes() for path in OUT.rglob("*") if path.is_file()}


def fill(text, *submissions, encoding="utf-8"):
    Path("sheet.csv").write_bytes(text.encode(encoding))
    filled = filled_worksheet(class_of(*submissions), check_worksheet("sheet.csv"))
    return filled.data.decode(encoding), filled.notes


@pytest.mark.parametrize(
    ("lang", "rows"),
    [
        ("en", ["Zoé Léa,12,graded,14.5,20,", "Bob,13,unreadable,,20,not a zip"]),
        ("fr", ["Zoé Léa;12;évalué;14,5;20;", "Bob;13;illisible;;20;not a zip"]),
    ],
)
def test_the_csv_follows_the_language_and_the_workbook_has_numbers(zoe, lang, rows):
    write_grades(class_of(zoe, BROKEN, lang=lang), OUT)
    text = written()["grades.csv"].decode()
    assert (text[0], text.split("\r\n")[1:-1]) == ("\ufeff", rows)
    marks, shares = load_workbook(OUT / "grades.xlsx").worksheets
    assert [cell.value for cell in marks["D"][1:]] == [14.5, None]
    assert dict(zip(*list(shares.values)[:2], strict=True))[SNAKE] == 0.5


@pytest.mark.parametrize(
    ("name", "in_csv", "in_workbook"),
    [
        ("=1+1", "'=1+1", "=1+1"),
        ("a;@b", "a;'@b", "a;@b"),
        ("007", "'007", "007"),
        ("#REF!", "#REF!", "#REF!"),
        ("Jean-Luc <i>", "Jean-Luc <i>", "Jean-Luc <i>"),
        ("\x1b[2J\n\udce9", r"\x1b[2J\n\udce9", r"\x1b[2J\n\udce9"),
    ],
)
def test_names_stay_text(zoe, capsys, name, in_csv, in_workbook):
    grades = class_of(replace(zoe, name=name))
    write_grades(grades, OUT)
    print_grades(grades)
    files = written()
    assert list(csv.reader(io.StringIO(files["grades.csv"].decode())))[1][0] == in_csv
    cell = load_workbook(OUT / "grades.xlsx").worksheets[0]["A2"]
    assert (cell.value, cell.data_type) == (in_workbook, "s")
    assert not any(b"<i>" in data or b"\x1b" in data for key, data in files.items() if key.endswith("html"))
    assert capsys.readouterr().out.startswith(f"{in_workbook}   14.5/20\n")


def test_file_names_are_safe_and_distinct():
    names = ["Zoé", "ZOE\u0301", "../a/b", "CON", "...", "李 明", "é" * 300]
    assert file_stems(names) == ["Zoé", "ZOÉ_2", "a-b", "student-CON", "student", "李-明", "é" * 60]


def test_a_later_run_gives_the_same_bytes(zoe, monkeypatch):
    write_grades(class_of(zoe, BROKEN), OUT, gradescope=True)
    first = written()
    monkeypatch.setattr(time, "time", lambda: 2e9)
    write_grades(class_of(zoe, BROKEN), OUT, gradescope=True)
    assert written() == first
    assert load_workbook(OUT / "grades.xlsx").properties.modified.year == 1980


def test_stale_files_go_and_the_users_own_are_kept(zoe, capsys):
    write_grades(class_of(zoe, BROKEN, replace(BROKEN, name="Eve")), OUT, gradescope=True)
    write({"out/feedback/Eve.html": "edited", "out/grades.csv": "edited", "out/feedback/notes.txt": "mine"})
    write_grades(class_of(zoe), OUT)
    files = written()
    ours = {LEDGER, "class.html", "grades.csv", "grades.xlsx", "moodle-feedback.zip", "feedback/Zoé-Léa.html"}
    assert {name: data for name, data in files.items() if name not in ours} == {
        "feedback/notes.txt": b"mine",
        "kept/1/feedback/Eve.html": b"edited",
        "kept/1/grades.csv": b"edited",
    }
    assert "moved to kept/1/grades.csv" in capsys.readouterr().err


def test_a_ledger_has_no_say_outside_its_folder(zoe):
    write({f"out/{LEDGER}": json.dumps({"files": {"../zoe/s.py": ""}})})
    write_grades(class_of(zoe), OUT)
    assert Path("zoe/s.py").exists()


def test_an_output_that_is_a_file_is_refused(zoe):
    with pytest.raises(UsageError, match="could not be written"):
        write_grades(class_of(zoe), "zoe/s.py")


def test_a_feedback_page_tells_its_own_student_everything(zoe):
    judged = Detail(name="separation", earned=3.0, possible=4.0, note="Thin adapter", quotes=("a < b",))
    parts = (
        Part(kind="rules", weight=0.75, score=7.0),
        Part(kind="judge", weight=0.25, score=8.0, details=(judged,)),
    )
    flags = (Flag("same-name", "Bob has this name too"),)
    write_grades(class_of(replace(zoe, parts=parts, flags=flags), BROKEN), OUT)
    page = written()["feedback/Zoé-Léa.html"].decode()
    for text in ("<strong>14.5</strong> / 20", "find_it", "25% of the mark", "Thin adapter", "a &lt; b"):
        assert text in page
    assert "earns nothing without a template" in page
    assert "Bob" not in page
    assert b"not a zip" in written()["feedback/Bob.html"]


def test_the_figures_of_a_class(zoe):
    found = standings(zoe)
    assert (found[SNAKE], found["template-description"]) == (Standing("partial", 1, 2), Standing("fail"))
    figures = spread(class_of(BROKEN, *(replace(zoe, mark=mark) for mark in (0.0, 2.0, 20.0))))
    assert (figures.mean, figures.median, figures.bands) == (7.33, 2, [1, 1, 0, 0, 0, 0, 0, 0, 0, 1])
    write_grades(class_of(BROKEN), OUT)
    assert b"0 of 1 marked" in written()["class.html"]


def test_gradescope_always_gets_a_score_and_tests(zoe):
    write_grades(class_of(zoe, BROKEN), OUT, gradescope=True)
    unmarked = json.loads(written()["gradescope/Bob/results.json"])
    assert (unmarked["score"], [test["name"] for test in unmarked["tests"]]) == (0, ["no mark"])
    assert "no mark yet" in unmarked["output"]
    write_grades(class_of(zoe), OUT, gradescope=True)
    results = json.loads(written()["results.json"])
    statuses = {test["name"]: test["status"] for test in results["tests"]}
    assert (results["score"], statuses[SNAKE], statuses["source-parses"]) == (14.5, "failed", "passed")


def test_the_json_document_fits_its_schema(zoe):
    document = json.loads(json_text(grades_document(class_of(zoe, BROKEN))))
    schema = json.loads((Path(__file__).parents[3] / "schemas/grade-report.schema.json").read_text())
    Draft202012Validator(schema).validate(document)
    shown = [(each["name"], each["status"], each["score"]) for each in document["submissions"]]
    assert shown == [("Zoé Léa", "graded", 7.25), ("Bob", "unreadable", None)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize(
    ("sheet", "mark"),
    [
        (ENGLISH, "72.50"),
        ('Identifiant,Note,"Note maximale"\r\nParticipant12,{},"10,00"\r\n', '"7,25"'),
        ("Identifiant;Note;Note maximale\nParticipant12;{};20\n", "14.50"),
        ("ID;Status;Bewertung;Bestwertung\nTeilnehmer/in12;;{};40,00\n", "29,00"),
    ],
)
def test_only_the_grade_cell_of_a_worksheet_changes(zoe, sheet, mark, encoding):
    assert fill(sheet.format(""), zoe, BROKEN, encoding=encoding)[0] == sheet.format(mark)


def test_what_a_worksheet_does_not_match_is_reported(zoe):
    text, notes = fill(ENGLISH.format("9.00"), zoe, BROKEN, replace(zoe, name="Absent", moodle_id="99"))
    assert text == ENGLISH.format("72.50")
    assert [note.removeprefix("Worksheet: ") for note in notes] == [
        "the mark of Zoé Léa was 9.00, and is now 72.50.",
        "Zoé Léa already has a comment, which is kept.",
        "Bob has no mark; line 4 is unchanged.",
        "no single row is that of Absent; enter the mark yourself.",
    ]


def test_a_name_matches_only_when_it_is_one_students(zoe):
    named, blank = replace(zoe, name="zoé_léa", moodle_id=None), ENGLISH.format("")
    assert fill(blank, named)[0] == ENGLISH.format("72.50")
    assert fill(blank, named, zoe)[0] == blank
    twins = blank.replace("Absent", "Zoé Léa")
    assert fill(twins, named)[0] == twins


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        ("name,mark\nZoé,3\n", "line 2.*Participant 12"),
        ("Identifier,Grade,Scale\nParticipant 1,,Good\n", "scale of words"),
        ("Identifier,Status\nParticipant 1,x\n", "no 'Grade'"),
        ("Identifier,Grade,Maximum Grade\n", "no participant"),
        ("Identifier,Grade,Maximum Grade\nParticipant 1,,x\n", "line 2: the maximum grade"),
        ("Identifier,Grade,Maximum Grade\nParticipant 1,,20\nParticipant 1,,20\n", "twice"),
    ],
)
def test_a_wrong_worksheet_is_refused_before_anything_is_written(zoe, sheet, cause):
    write({"sheet.csv": sheet})
    with pytest.raises(UsageError, match=cause):
        write_grades(class_of(zoe), OUT, worksheet="sheet.csv")
    assert not OUT.exists()
