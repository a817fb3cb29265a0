import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from conformance.cli import main

SOURCE = """import io.quarkiverse.mcp.server.Tool;
class Shop {
    @Tool(name = "findItem", description = "Look an item up by its code.")
    String find() { return ""; }
}
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (tmp_path / "empty").mkdir()
    (tmp_path / "Shop.java").write_text(SOURCE)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("MCP_CONFORMANCE_DEBUG", raising=False)
    return tmp_path


def run(*arguments):
    return CliRunner().invoke(main, arguments)


def test_text_report():
    result = run("check", ".")
    assert result.exit_code == 1
    assert result.stdout.startswith("""\
error[tool-name-snake-case]: tool name 'findItem' is not snake_case
 --> Shop.java:3:18
  |
3 |     @Tool(name = "findItem", description = "Look an item up by its code.")
  |                  ^^^^^^^^^^
  = expected: a name that matches [a-z][a-z0-9_]*
  = found:    'findItem'
  = fix:      give the tool a name such as 'find_item', with `@Tool(name = ...)`
""")
    assert result.stdout.endswith("fail: 1 error (profile default)\n")


def test_json_report_counts_a_repeated_path_once():
    result = run("check", ".", ".", "--format", "json")
    document = json.loads(result.stdout)
    assert (result.exit_code, document["schema_version"], len(document["servers"])) == (1, 1, 1)
    assert [(found["subject"], found["location"]["line"]) for found in document["findings"]] == [
        ("findItem", 3)
    ]


@pytest.mark.parametrize("command", ["check", "inspect"])
def test_a_server_text_stays_text(project, command):
    (project / "Shop.java").write_text(SOURCE.replace("findItem", "[red]\x1b[2J:smile:"))
    output = run(command, ".").stdout
    assert "[red]\\x1b[2J:smile:" in output
    assert "\x1b" not in output


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ("check missing", "no such file or folder"),
        ("check . empty", "empty: no MCP server found"),
        ("inspect empty", "no MCP server found"),
        ("check . --profile workshp", "did you mean 'workshop'?"),
        ("check . --min-score nan", "between 0 and 10"),
        ("rules tool-descripton", "did you mean 'tool-description'?"),
    ],
)
def test_bad_input_gets_one_message(arguments, error):
    result = run(*arguments.split())
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert error in result.stderr


def test_an_internal_fault_shows_a_traceback_only_on_request(monkeypatch):
    monkeypatch.setattr("conformance.languages.read", lambda tree: 1 / 0)
    result = run("check", ".")
    assert (result.exit_code, "ZeroDivisionError" in result.stderr) == (2, True)
    monkeypatch.setenv("MCP_CONFORMANCE_DEBUG", "1")
    assert isinstance(run("check", ".").exception, ZeroDivisionError)


def test_rules():
    ids = [rule["id"] for rule in json.loads(run("rules", "--format", "json").stdout)["rules"]]
    index = run("rules").stdout
    assert "source-parses" in ids
    assert all(rule_id in index for rule_id in ids)
    assert "Python that fails" in run("rules", "tool-description").stdout


def test_json_does_not_import_rich():
    command = [sys.executable, "-X", "importtime", "-m", "conformance", "check", ".", "--format", "json"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert json.loads(done.stdout)["verdict"] == "fail"
    assert " rich" not in done.stderr
