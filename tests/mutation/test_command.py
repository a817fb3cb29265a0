import json
import shutil

import pytest
from click.testing import CliRunner

from conformance.checking import load_settings
from conformance.checking.engine import check_sources
from conformance.cli import main
from conformance.languages import open_tree
from conformance.mutation import rule_scorer
from tests.samples.locations import FASTMCP, FLAWED, QUARKUS, WORKSHOP

RULES = len(load_settings("workshop").rules)


def mutate(path, *options, columns=80):
    arguments = ["mutate", str(path), *options]
    return CliRunner().invoke(main, arguments, env={"COLUMNS": str(columns)}, catch_exceptions=False)


def state(folder):
    return {
        path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in folder.rglob("*")
    }


@pytest.mark.parametrize("sample", [QUARKUS, FASTMCP], ids=lambda path: path.name)
def test_the_original_is_never_written_to(sample, tmp_path):
    copy = shutil.copytree(sample, tmp_path / "server")
    before = state(tmp_path)
    assert mutate(copy, *WORKSHOP).exit_code == 0
    assert state(tmp_path) == before


@pytest.mark.parametrize(("columns", "bands"), [(80, 1), (50, 3)])
def test_the_matrix_fits_the_terminal(columns, bands):
    matrix, _, rest = mutate(QUARKUS, *WORKSHOP, columns=columns).stdout.partition("✓ caught")
    assert max(map(len, matrix.splitlines())) <= columns
    assert max(map(len, rest.splitlines())) <= 80
    assert matrix.count("tool-name-camel-case") == bands
    assert f"pass: {RULES}/{RULES} rules proven" in rest


def test_a_rule_that_already_fails_everywhere_is_unproven():
    result = mutate(FLAWED, *WORKSHOP, "--format", "json")
    report = json.loads(result.stdout)
    statuses = {rule["id"]: rule["status"] for rule in report["rules"]}
    assert (statuses["adapter-data-access"], statuses["tool-name-snake-case"]) == ("unproven", "proven")
    assert (result.exit_code, report["verdict"]) == (0, "incomplete")
    assert mutate(FLAWED, *WORKSHOP, "--strict").exit_code == 1


def test_a_blind_scorer_is_shown_with_the_diffs_that_it_missed(monkeypatch):
    original = open_tree(QUARKUS)
    monkeypatch.setattr(
        rule_scorer, "check_sources", lambda tree, settings, reading: check_sources(original, settings)
    )
    result = mutate(QUARKUS, *WORKSHOP)
    assert result.exit_code == 1
    assert "missed [tool-name-camel-case] tool-name-snake-case did not turn red" in result.stdout
    assert '+    @Tool(name = "getOwner"' in result.stdout
    assert f"fail: 0/{RULES} rules proven" in result.stdout


def test_a_folder_with_no_server_is_refused(tmp_path):
    result = mutate(tmp_path)
    assert (result.exit_code, result.stdout) == (2, "")
    assert "no MCP server found" in result.stderr


def test_a_server_that_does_not_parse_proves_nothing(tmp_path):
    (tmp_path / "server.py").write_text("from fastmcp import FastMCP\nmcp = FastMCP(\n")
    result = mutate(tmp_path)
    assert result.exit_code == 1
    assert "not mutated, as it is not valid" in result.stderr
    assert "no mutant could be made" in result.stdout
