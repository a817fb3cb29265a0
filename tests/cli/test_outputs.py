import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from conformance.cli import main
from conformance.cli.outputs import FORMATS

FLAWED = str(Path(__file__).parents[2] / "sample_servers/catalogue_flawed")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("NO_COLOR", "FORCE_COLOR", "TTY_COMPATIBLE"):
        monkeypatch.delenv(name, raising=False)


def run(*arguments, **environment):
    return CliRunner().invoke(main, arguments, env=environment, prog_name="mcp-conformance")


def test_one_run_writes_what_separate_runs_print():
    result = run("check", FLAWED, "--output", "main", *(f"--report={form}=a={form}" for form in FORMATS))
    assert (result.exit_code, result.stdout) == (1, "")
    assert Path("main").read_bytes() == Path("a=text").read_bytes()
    for form in FORMATS:
        assert Path(f"a={form}").read_bytes() == run("check", FLAWED, "--format", form).stdout_bytes


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ("--report sarif", "takes FORMAT=FILE"),
        ("--report sarf=a", "did you mean 'sarif'?"),
        ("--report sarif=", "is empty"),
        ("--report sarif=a --output ./a", "two reports"),
        ("--report sarif=-", "two reports"),
        ("--report sarif=a --output no/a", "does not exist"),
        ("--output .", "is a folder"),
    ],
)
def test_a_bad_destination_is_refused_before_anything_is_written(options, error):
    result = run("check", FLAWED, *options.split())
    assert (result.exit_code, result.stdout, list(Path().iterdir())) == (2, "", [])
    assert error in result.stderr


def test_colour_is_for_terminals_that_want_it():
    terminal = {"FORCE_COLOR": "1", "TERM": "xterm"}
    assert "\x1b" not in run("check", FLAWED).stdout
    assert "31m" in run("check", FLAWED, **terminal).stdout
    assert "31m" not in run("check", FLAWED, NO_COLOR="1", **terminal).stdout
    run("check", FLAWED, "--output", "out", **terminal)
    assert b"\x1b" not in Path("out").read_bytes()


def test_source_lines_fit_a_narrow_terminal():
    from rich.text import Text

    screen = Text.from_ansi(run("check", FLAWED, FORCE_COLOR="1", TERM="xterm", COLUMNS="30").stdout).plain
    assert 20 < max(len(line) for line in screen.splitlines() if " | " in line[:6]) <= 30


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_a_closed_pipe_changes_no_status_and_loses_no_file(form):
    reader, writer = os.pipe()
    os.close(reader)
    good = FLAWED.replace("flawed", "fastmcp")
    command = [sys.executable, "-m", "conformance", "check", good, "--format", form, "--report", "json=out"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr, Path("out").exists()) == (0, b"", True)


def test_version():
    assert run("--version").stdout.startswith("mcp-conformance 0.")


def test_rules_in_french():
    assert "réussit quand" in run("rules", "--lang", "fr").stdout
    assert "Python qui échoue" in run("rules", "tool-description", "--lang", "fr").stdout


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_completion_script(shell):
    assert f"_MCP_CONFORMANCE_COMPLETE={shell}_complete" in run("completion", shell).stdout


@pytest.mark.parametrize(
    ("typed", "suggested"),
    [
        ("rules tool-desc", "plain,tool-description"),
        ("check --profile work", "plain,workshop"),
        ("mutate --profile min", "plain,minimal"),
        ("check --report sa", "plain,sarif="),
        ("check sr", "file,sr"),
    ],
)
def test_suggestions(typed, suggested):
    words = {"COMP_WORDS": f"mcp-conformance {typed}", "COMP_CWORD": str(len(typed.split()))}
    assert run(_MCP_CONFORMANCE_COMPLETE="bash_complete", **words).stdout.split() == [suggested]
