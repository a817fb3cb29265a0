import json
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner

from conformance.cli import main
from tests.checking.projects import HEAD, write


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write({".git": ""})
    write({"my shop/server.py": HEAD + "@mcp.tool\ndef find_it() -> str:\n    return 'it'\n"})


def run(*arguments):
    return CliRunner().invoke(main, arguments)


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(("flags", "status"), [((), 1), (("--baseline",), 0)])
def test_check_uses_what_was_written(flags, status):
    assert run("init", "my shop", *flags).exit_code == 0
    result = run("check", "my shop", "--format", "json")
    assert (result.exit_code, json.loads(result.stdout)["profile"]) == (status, "recommended")


def test_the_workflow_goes_to_the_top_of_the_repository():
    run("init", "my shop", "--ci", "github")
    workflow = yaml.safe_load(Path(".github/workflows/mcp-conformance.yml").read_text("utf-8"))
    assert workflow["jobs"]["check"]["steps"][-1]["with"] == {"paths": "./my shop"}


def test_the_gitlab_job_quotes_its_path():
    run("init", "my shop", "--ci", "gitlab")
    [line] = yaml.safe_load(Path(".gitlab-ci.yml").read_text("utf-8"))["mcp-conformance"]["script"]
    assert line.startswith("mcp-conformance check './my shop' ")


@pytest.mark.parametrize(
    "name", ["mcp-conformance.toml", "pyproject.toml", "conformance-baseline.json", ".gitlab-ci.yml"]
)
def test_nothing_is_written_when_a_file_is_in_the_way(name):
    write({name: "[tool.mcp-conformance]"})
    before = files()
    result = run("init", "--baseline", "--ci", "gitlab")
    assert (result.exit_code, files()) == (2, before)
    assert result.stderr.startswith(f"error: {name}: ")
