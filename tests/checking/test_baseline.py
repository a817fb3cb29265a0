import json
from pathlib import Path
from unittest.mock import ANY

import pytest

from conformance.model.errors import UsageError
from tests.checking.projects import HEAD, SNAKE, labels, run, tool, write

FILE = "ci/known.json"


def accept(*paths, **flags):
    Path(FILE).parent.mkdir(exist_ok=True)
    run(*paths, write_baseline=FILE, **flags)
    return json.loads(Path(FILE).read_text())


@pytest.fixture(autouse=True)
def configured(project):
    write({"mcp-conformance.toml": f'baseline = "{FILE}"', "a/s.py": HEAD + tool("findIt")})


def test_the_file_has_a_version_and_no_line():
    entry = {
        "path": "../a/s.py",
        "rule": SNAKE,
        "subject": "findIt",
        "status": "fail",
        "callee": "",
        "count": 1,
        "line_hashes": [ANY],
    }
    assert accept() == accept() == accept(".", "a") == {"schema_version": 1, "findings": [entry]}


def test_it_survives_moved_lines_and_another_working_folder(monkeypatch):
    accept()
    write({"a/s.py": HEAD + tool("first") + tool("findIt")})
    monkeypatch.chdir("a")
    report = run(strict=True)
    assert (report.exit_status, report.findings, report.notices) == (0, (), ())
    assert [each.by for each in report.waived] == ["baseline"]
    assert report.score == run(baseline=False).score < 10
    assert labels(run(baseline=False)) == ["findIt"]


def test_a_new_finding_fails_even_when_it_looks_like_an_old_one():
    reads = tool("find_it").replace('return ""', '%s\n    return ""')
    write({"a/s.py": HEAD + reads % 'open("a")'})
    accept()
    assert run().exit_status == 0
    write({"a/s.py": HEAD + reads % 'open("a")\n    open("b")'})
    assert (len(run().findings), len(run().waived)) == (1, 1)
    write({"a/s.py": HEAD + reads % 'import os; os.system("a")'})
    assert (len(run().findings), len(run().waived)) == (1, 0)


def printing(*lines):
    write({"a/s.py": HEAD + tool("find_it") + "\n".join([*lines, "mcp.run()\n"])})


def blamed():
    return [(found.source_line + found.next_lines).strip() for found in run().findings]


@pytest.mark.parametrize(
    ("lines", "new"),
    [
        (['print("new")', 'print("a")', 'print("b")'], ['print("new")']),
        (['print("b")', 'print("new")', "if mcp:", '    print( "a" )'], ['print("new")']),
        (['print("a")', 'print("a")', 'print("b")'], ['print("a")']),
        (['print("b")', "if mcp:", '    print("a")'], []),
        (['print(\n"new")', 'print(\n"a")', 'print(\n"b")'], ['print("new")']),
        (['print("reworded")', 'print("b")'], []),
    ],
)
def test_the_new_line_takes_the_blame(lines, new):
    printing('print("a")', 'print("b")')
    accept()
    printing(*lines)
    assert (blamed(), run().notices) == (new, ())


def test_writing_again_forgets_the_lines_that_are_gone():
    for text in ("first", "second"):
        printing(f'print("{text}")')
        accept()
    printing('print("first")', 'print("second")')
    assert blamed() == ['print("first")']


def test_a_baseline_without_line_hashes_accepts_by_count():
    printing('print("a")')
    document = accept()
    del document["findings"][0]["line_hashes"]
    write({FILE: json.dumps(document)})
    assert blamed() == []
    printing('print("a")', 'print("new")')
    assert blamed() == ['print("new")']


def test_a_stale_entry_is_mentioned_only_by_a_run_that_could_meet_it():
    accept()
    write({"a/s.py": HEAD + tool("find_it"), "b/s.py": HEAD + tool("find_it")})
    report = run(strict=True)
    [notice] = report.notices
    assert (report.exit_status, notice.kind, notice.location.path) == (0, "stale-baseline", FILE)
    assert notice.message == f"the baseline accepts a finding of {SNAKE} that is gone: ../a/s.py findIt"
    assert run("b").notices == run(ignore=(SNAKE,)).notices == ()


@pytest.mark.parametrize("beside", [{}, {"a/other.py": HEAD + tool("get_it")}])
def test_a_finding_in_a_broken_file_is_not_gone(beside):
    accepted = accept()
    write({"a/s.py": HEAD + tool("findIt") + "def (", **beside})
    report = run()
    assert (report.exit_status, report.notices) == (1, ())
    assert accepted["findings"][0] in accept()["findings"]


def test_writing_for_one_path_keeps_the_entries_of_the_others():
    write({"b/s.py": HEAD + tool("getIt")})
    accept()
    write({"b/s.py": HEAD + tool("putIt")})
    assert [entry["subject"] for entry in accept("b")["findings"]] == ["findIt", "putIt"]


def test_broken_files_and_requirements_are_never_accepted():
    write({"a/s.py": HEAD + tool("find_it") + "def ("})
    assert accept(required_tools=("other",))["findings"] == []
    assert run().exit_status == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "No such file or directory; --write-baseline makes a baseline$"),
        ("{", "not a baseline: Expecting"),
        ("[]", "not a baseline: expected"),
        ('{"schema_version": 2}', "schema_version 2 is not supported; this release reads 1$"),
    ],
)
def test_another_file_is_neither_used_nor_overwritten(text, message):
    if text:
        write({"other.json": text})
        with pytest.raises(UsageError, match=message):
            run(write_baseline="other.json")
    with pytest.raises(UsageError, match=f"^other.json: {message}"):
        run(baseline="other.json")
