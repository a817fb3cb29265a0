import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from conformance.cli import main
from tests.checking.projects import HEAD, tool, write

FILES = {
    "server.py": HEAD + tool("find_it"),
    "other/Main.java": "class Main {}",
    "other/pom.xml": "<project/>",
    "other/package.json": "{}",
    "requirements.txt": "fastmcp>=2,<3",
    "mcp-conformance.toml": "",
    "team.toml": "",
    "policy": "",
    "known.json": '{"schema_version": 1, "findings": []}',
    "suite.toml": '[tools]\nfile = "tools.json"\n[[cases]]\nname = "a"\nuser = "Hello"\n',
    "tools.json": "[]",
    "experiment.toml": 'dataset = "cases.jsonl"\n[[variants]]\nname = "a"\nprompt-file = "prompt.md"\n'
    'model = "m"\n[[variants]]\nname = "b"\nprompt = "Write {{id}}"\nmodel = "m"\n',
    "cases.jsonl": '{"id": "a"}\n',
    "prompt.md": "Write server {{id}}",
}
full_disk = pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(FILES)
    Path("link").symlink_to("server.py")
    Path("link.py").symlink_to("prompt.md")


def run(line):
    return CliRunner().invoke(main, line.split())


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("check . --output server.py", "a source file"),
        ("check . --output link", "a source file"),
        ("check . --output link.py", "a source file"),
        ("check . --report json=other/Main.java", "a source file"),
        ("mutate . --output server.py", "a source file"),
        ("check . --report junit=other/pom.xml", "a manifest"),
        ("check . --output other/package.json", "a manifest"),
        ("check . --output requirements.txt", "a manifest"),
        ("check . --output team.toml", "a configuration file"),
        ("check . --output known.json", "a baseline"),
        ("check . --config policy --output policy", "a file that this command uses"),
        ("check . --write-baseline new.json --report json=new.json", "a file that this command uses"),
        ("eval suite.toml --output tools.json", "a file that this command uses"),
        ("eval suite.toml --capture --output suite.toml", "a file that this command uses"),
        ("eval suite.toml --capture --output mcp-conformance.toml", "a configuration file"),
        ("compare experiment.toml --output cases.jsonl", "a file that this command uses"),
        ("compare experiment.toml --output prompt.md", "a file that this command uses"),
    ],
)
def test_no_report_replaces_an_input(line, kind):
    result = run(line)
    assert (result.exit_code, f": is {kind}, which the report would replace" in result.stderr) == (2, True)
    assert {name: Path(name).read_text() for name in FILES} == FILES


def test_an_earlier_report_is_replaced():
    for profile in ("default", "minimal"):
        assert run(f"check server.py --profile {profile} --format json --output out.json").exit_code == 0
        assert f'"profile": "{profile}"' in Path("out.json").read_text()


@full_disk
def test_a_full_disk_under_a_file_is_named():
    result = run("check server.py --output /dev/full")
    assert (result.exit_code, result.stderr) == (
        2,
        "error: /dev/full: could not be written: No space left on device\n",
    )


@full_disk
@pytest.mark.parametrize("line", ["check server.py", "inspect server.py --format json", "--help"])
def test_a_full_disk_under_the_standard_output_is_no_internal_fault(line):
    buffered = os.environ | {"PYTHONUNBUFFERED": ""}
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "conformance", *line.split()]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, env=buffered)
    assert (done.returncode, done.stderr) == (
        2,
        "error: the output could not be written: No space left on device\n",
    )


def test_mutate_takes_a_dash_for_the_standard_output():
    result = run("mutate server.py --select tool-description --sample 1 --jobs 1 --format json --output -")
    assert len(json.loads(result.stdout)["mutants"]) == 1
    assert not Path("-").exists()
