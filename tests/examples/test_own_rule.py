"""The walk-through of docs/guides/own-rules.md, and the configuration as each command sees it."""

import json
import re
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from conformance.cli import main

ROOT = Path(__file__).parents[2]
RULE = "tool-name-verb"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "examples/own_rule", tmp_path / "project"))


def invoke(line):
    return CliRunner().invoke(main, line.split())


def run(line):
    result = invoke(f"{line} --format json")
    return result.exit_code, json.loads(result.stdout)


def change(name, old, new):
    Path(name).write_text(Path(name).read_text().replace(old, new))


def configure(line):
    change("mcp-conformance.toml", 'profile = "team"', f'profile = "team"\n{line}')


def test_the_page_shows_the_files_of_the_example():
    shown = re.findall(
        r"`(\S+)`:\n\n```toml\n(.*?)```", (ROOT / "docs/guides/own-rules.md").read_text(), re.DOTALL
    )
    assert dict(shown) == {path.as_posix(): path.read_text() for path in Path().rglob("*.toml")}


def test_the_rule_is_listed_and_applied():
    assert run(f"rules {RULE}")[1]["rules"][0]["profiles"]["team"] == {
        "severity": "error",
        "weight": 2,
        "cap": None,
    }
    assert run("check .")[0] == 0
    change("server.py", "find_team", "fetch_team")
    status, report = run("check .")
    assert (status, [found["rule"] for found in report["findings"]]) == (1, [RULE])
    assert run("check . --no-config")[0] == run(f"check . --ignore {RULE}")[0] == 0


def test_mutate_proves_the_rule_and_exposes_a_loose_or_a_narrow_one():
    def status():
        code, proof = run(f"mutate . --select {RULE}")
        return code, proof["rules"][0]["status"]

    assert status() == (0, "proven")
    change(f"rules/{RULE}.toml", "|update", "")
    assert status() == (1, "noisy")
    change(f"rules/{RULE}.toml", "(find|", "(f.+|")
    assert status() == (1, "blind")


def test_a_suppression_hides_no_mutant():
    change("server.py", "TEAMS = ", f"# mcp-conformance: ignore-file[{RULE}] old names\nTEAMS = ")
    assert run(f"mutate . --select {RULE}")[1]["rules"][0]["status"] == "proven"


def test_a_defect_cannot_be_ignored():
    change("mcp-conformance.toml", "tool-renamed", "verb-not-listed")
    result = invoke("mutate .")
    assert (result.exit_code, "unknown harmless operator 'verb-not-listed'" in result.stderr) == (2, True)


def test_no_harmless_mutant_takes_a_required_template_away():
    template = '@mcp.resource("team://{name}")\ndef team(name: str) -> str:\n    return name\n\n'
    change("server.py", "TEAMS = ", f"{template}TEAMS = ")
    configure('require.templates = ["team://{name}"]\nrequire.arguments.find_team = ["name"]')
    outcomes = {each["outcome"] for each in run("mutate . --select required-primitives")[1]["mutants"]}
    assert outcomes == {"caught", "quiet"}


def test_inspect_honours_excludes():
    shutil.copy("server.py", "old.py")
    configure('exclude = ["old.py"]')
    assert [len(run(f"inspect . {flag}")[1]["servers"]) for flag in ("", "--no-config")] == [1, 2]


@pytest.mark.parametrize("command", ["check .", "inspect .", "mutate .", "rules"])
def test_every_command_refuses_a_mistyped_key(command):
    Path("other.toml").write_text("strikt = true")
    result = invoke(f"{command} --config other.toml")
    assert result.exit_code == 2
    assert result.stderr == "error: other.toml: unknown key 'strikt'; did you mean 'strict'?\n"
