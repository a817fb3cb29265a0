"""Starting a command, with Windows' ways switched on where they differ."""

import pytest

from conformance.evals.live import LiveServer, _command
from conformance.model.errors import UsageError
from conformance.model.scorer import ScorerError
from conformance.mutation.outside import commands, process, report_watch
from conformance.mutation.outside.commands import find_program, is_in_project, resolved, split_command
from conformance.mutation.outside.process import run_command
from conformance.mutation.outside.scorer import Command, CommandScorer
from conformance.source.tree import Tree


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def windows(tmp_path, monkeypatch):
    monkeypatch.setattr(commands, "WINDOWS", True)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    (tmp_path / "bin").mkdir()
    for name in ("bin/mvn", "bin/mvn.cmd", "bin/python3.12.exe", "mvn.cmd", "mvnw", "mvnw.cmd", "java.exe"):
        (tmp_path / name).write_text(f"#!/bin/sh\necho {name} $1\n")
        (tmp_path / name).chmod(0o700)


def test_windows_keeps_backslashes(windows):
    line = r'C:\tools\mvn.cmd -f "C:\My work\" \\host\share -Ddir={}\src'
    assert split_command(line, "it") == [
        r"C:\tools\mvn.cmd",
        "-f",
        "C:\\My work\\",
        r"\\host\share",
        r"-Ddir={}\src",
    ]
    assert is_in_project(r".\mvnw")


@pytest.mark.parametrize(
    ("program", "found"),
    [
        ("mvn", "bin/mvn.cmd"),
        ("mvn.cmd", "bin/mvn.cmd"),
        ("python3.12", "bin/python3.12.exe"),
        (r".\mvnw", "mvnw.cmd"),
        ("./mvnw", "mvnw.cmd"),
        ("java", None),
    ],
)
def test_windows_finds_the_file_that_it_can_start(windows, tmp_path, program, found):
    assert find_program(program) == (found and tmp_path / found)


def test_scorers_and_servers_start_the_resolved_file(windows, tmp_path):
    assert CommandScorer(Command("mvn {}"), []).score(Tree.of({})).files["stdout.txt"] == b"bin/mvn.cmd {}\n"
    assert _command(LiveServer(command=("mvn",)), tmp_path, tmp_path / "pid")[-1] == str(
        tmp_path / "bin/mvn.cmd"
    )


def test_a_batch_file_gets_no_argument_that_windows_would_interpret(windows):
    with pytest.raises(UsageError, match="would interpret '&'"):
        resolved(["mvn", "-Ddir=R&D"])
    assert resolved(["python3.12", "R&D"])[1] == "R&D"


def test_a_program_that_the_machine_lacks_is_no_verdict():
    with pytest.raises(UsageError, match="cannot start 'no-such-program': No such file"):
        run_command(["no-such-program"], 5)


def test_a_wrapper_that_lacks_a_program_is_its_authors_fault(tmp_path):
    (tmp_path / "run.sh").write_text("no-such-program test")
    for command in (["sh", "-c", "no-such-program test"], ["sh", str(tmp_path / "run.sh")]):
        with pytest.raises(UsageError, match="cannot start 'no-such-program', which 'sh' needs"):
            run_command(command, 5)
    assert run_command(["sh", "run.sh"], 5).status == 127  # the project's own script
    assert run_command(["sh", "-c", "./mvnw test"], 5).status == 127


def test_only_the_ends_of_a_long_output_are_kept(monkeypatch):
    monkeypatch.setattr(process, "MOST_KEPT", 640)
    ended = run_command(["sh", "-c", "echo first; seq 9999; echo last"], 5)
    assert ended.stdout == b"first\n1\n2\n\n[48879 bytes left out]\n9999\nlast\n"


def test_endless_output_is_stopped(monkeypatch):
    monkeypatch.setattr(process, "MOST_WRITTEN", 1_000_000)
    with pytest.raises(ScorerError, match="printing more than 1 MB"):
        run_command(["yes"], 5)


def test_huge_reports_are_not_read(monkeypatch):
    monkeypatch.setattr(report_watch, "MOST_KEPT", 1_000_000)
    scorer = CommandScorer(Command("sh -c 'head -c 1000001 /dev/zero > a.xml' {}", ("a.xml",)), [])
    with pytest.raises(ScorerError, match="reports hold more than 1 MB"):
        scorer.score(Tree.of({}))
