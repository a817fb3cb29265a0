"""A project whose analysis breaks down is named, and the others still get their report."""

import json
import os

import pytest
from click.testing import CliRunner

from conformance import languages
from conformance.cli import main
from conformance.workers.pool import can_fork
from tests.shop import SERVER, fill

PROJECT = {"server.py": SERVER, "requirements.txt": "mcp>=1.2,<2\n"}


@pytest.fixture(autouse=True)
def faulty_reader(tmp_path, monkeypatch):
    if not can_fork():
        pytest.skip("only a forked worker inherits the fault")
    read = languages.read

    def faulty(tree):
        if tree.ending("raises.py"):
            raise KeyError("planted")
        if tree.ending("dies.py"):
            os._exit(3)
        return read(tree)

    monkeypatch.setattr(languages, "read", faulty)
    monkeypatch.delenv("MCP_CONFORMANCE_DEBUG", raising=False)
    monkeypatch.chdir(tmp_path)


def check(*arguments):
    return CliRunner().invoke(main, ["check", *arguments])


@pytest.mark.parametrize(
    ("file", "cause"), [("raises.py", "internal fault (KeyError: 'planted')"), ("dies.py", "crashed")]
)
@pytest.mark.parametrize(
    ("good", "bad", "paths"),
    [
        (["a", "c"], "b", ["a", "b", "c"]),
        (["all/a", "all/c"], "all/b", ["all"]),
        (["all", "all/group/a"], "all/group/b", ["all"]),
        (["all/a"], "all", ["all"]),
        ([f"all/a{n}" for n in range(20)], "all/b", ["all"]),
    ],
    ids=["paths", "folder", "nested", "outer", "many"],
)
def test_the_others_are_reported(tmp_path, good, bad, paths, file, cause):
    for folder in good:
        fill(tmp_path / folder, PROJECT)
    fill(tmp_path / bad, PROJECT | {file: ""})
    result = check(*paths, "--format", "json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["verdict"]) == (2, "fail")
    assert {it["location"]["path"] for it in report["servers"]} == {f"{it}/server.py" for it in good}
    [notice] = report["notices"]
    assert notice["message"].startswith(f"{bad} could not be checked: ")
    assert cause in notice["message"]
    assert result.stderr == f"error: {notice['message']}\n"


@pytest.mark.parametrize("form", ["text", "sarif", "junit", "markdown", "github"])
def test_every_format_names_the_project(tmp_path, form):
    fill(tmp_path / "a", PROJECT)
    fill(tmp_path / "b", {"raises.py": ""})
    assert "b could not be checked" in check("a", "b", "--format", form).stdout


def test_with_nothing_else_there_is_only_the_error(tmp_path):
    fill(tmp_path / "b", {"raises.py": ""})
    result = check("b")
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.startswith("error: b: internal fault (KeyError")


def test_no_baseline_is_written(tmp_path):
    fill(tmp_path / "a", PROJECT)
    fill(tmp_path / "b", {"raises.py": ""})
    assert check("a", "b", "--write-baseline", "accepted.json").exit_code == 2
    assert not (tmp_path / "accepted.json").exists()
