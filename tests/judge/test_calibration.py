import pytest

from conformance.judge.agreement import kappa, rate
from tests.judge.support import SERVER, answer, printed, project, run
from tests.schemas import faults

SHEET = """path;separation;MCP contract;data-access (/2);readability
Zoé;4;3;2;1

bob;1,5;1;1;0,5
cy;0;1;0;1
"""
JUDGED = [answer(4, 3, 2, 1), answer(4, 2, 1, 0.5), answer(0, 1, 0, 1)]


@pytest.fixture
def sheet(tmp_path, model_server):
    model_server.use()
    for name in ("Zoé", "bob", "cy"):
        project(tmp_path / name, SERVER.replace('"catalogue"', repr(name)))
    (tmp_path / "marks.csv").write_text(SHEET, "utf-8")
    return tmp_path / "marks.csv"


def test_statistics_give_the_values_worked_out_on_paper():
    assert kappa([(1, 1)] * 20 + [(1, 0)] * 5 + [(0, 1)] * 10 + [(0, 0)] * 15) == 0.4
    assert kappa([(0, 0), (1, 2), (2, 2)]) == 0.8
    assert kappa([(3, 3), (3, 3)]) is None
    assert (rate(0, 10).low, rate(0, 10).high, rate(5, 10).low) == (0, 0.278, 0.237)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_the_figures(sheet, model_server, encoding):
    sheet.write_text(SHEET, encoding)
    model_server.script(*JUDGED)
    code, document = printed("calibrate", sheet)
    assert (code, document["items"], document["kappa"], document["score"]["bias"]) == (0, 3, 0.4, 1.167)
    assert [each["agreement"] for each in document["dimensions"]] == [0.667, 0.667, 1, 1]
    assert document["false_passes"] == {"count": 1, "total": 2, "rate": 0.5, "low": 0.095, "high": 0.905}
    assert [each["name"] for each in document["disagreements"]] == ["bob"]
    assert "too few items (3)" in document["warnings"][0]
    assert faults("calibrate-report", document) == []


def test_kept_reports_are_reused_until_the_sources_change(sheet, model_server, tmp_path):
    model_server.script(*JUDGED, JUDGED[2])
    command = ("calibrate", sheet, "--keep", tmp_path / "kept")
    first = run(*command).stdout
    assert "bob  false pass" in first
    assert (run(*command).stdout, len(model_server.requests)) == (first, 3)
    (tmp_path / "cy/store.py").write_text("lookup = str")
    assert (run(*command, "--min-kappa", 0.6).exit_code, len(model_server.requests)) == (1, 4)


def test_saved_reports_need_no_model(sheet, model_server, tmp_path, monkeypatch):
    model_server.script(JUDGED[1])
    (tmp_path / "bob.json").write_text(run("judge", tmp_path / "bob", "--format", "json").stdout, "utf-16")
    monkeypatch.delenv("LLM_ENDPOINT")
    sheet.write_text('path,note\nbob.json,"8,5"\n')
    code, document = printed("calibrate", sheet)
    assert (code, document["score"]["bias"], document["kappa"], document["false_passes"]) == (
        0,
        -1,
        None,
        None,
    )
    assert run("calibrate", sheet, "--min-kappa", 0).exit_code == 1
    (tmp_path / "bob.json").write_text(run("judge", tmp_path / "bob", "--format", "json").stdout)
    assert "the judge was skipped" in run("calibrate", sheet).stderr


def test_an_item_without_a_mark_is_no_zero(sheet, model_server):
    model_server.script(JUDGED[0], "prose", JUDGED[2])
    code, document = printed("calibrate", sheet)
    assert (code, document["items"], document["score"]["bias"]) == (2, 2, 0)
    assert [error["name"] for error in document["errors"]] == ["bob"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("path,score\nbob,14\n", "line 2: score: 14 is outside 0 to 10"),
        ("path,score\nbob,good\n", "line 2: score: 'good' is not a number"),
        ("path,Note /20\nbob,8\n", "must be out of 10"),
        ("path,score\nbob,1\n./bob,2\n", "marked twice"),
        ("path,score\nbob,1\nann,2\n", "ann: no such file"),
        ("path,score\n,1\n", "marks with no path"),
        ("path,score,total\nbob,1,1\n", "the same column"),
        ("path,stars\nbob,1\n", "expected a column"),
        ("path,score\nbob,\n", "holds no mark"),
    ],
)
def test_a_bad_sheet_is_refused_before_any_request(sheet, model_server, text, message):
    sheet.write_text(text)
    result = run("calibrate", sheet)
    assert (result.exit_code, model_server.requests) == (2, [])
    assert message in result.stderr
