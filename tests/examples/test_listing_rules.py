"""The rules about the listing that docs/guides/own-rules.md shows, and the shipped ones of that kind."""

import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from conformance.cli import main

ROOT = Path(__file__).parents[2]
OWN = ["destructive-annotated", "output-schema-present"]


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "examples/listing_rules", tmp_path / "project"))


def invoke(line):
    return CliRunner().invoke(main, line.split())


@pytest.mark.parametrize("rule", OWN)
def test_the_page_shows_the_rule(rule):
    assert Path(f"rules/{rule}.toml").read_text() in (ROOT / "docs/guides/own-rules.md").read_text()


@pytest.mark.parametrize("rule", [*OWN, "tool-annotations", "tool-count"])
def test_mutate_proves_it(rule):
    result = invoke(f"mutate . --select {rule} --format json")
    assert (result.exit_code, json.loads(result.stdout)["rules"][0]["status"]) == (0, "proven")


def test_a_bad_path_is_blamed_on_its_file():
    rule = Path("rules/output-schema-present.toml")
    rule.write_text(rule.read_text().replace("[*]", "[*"))
    result = invoke("check .")
    assert result.exit_code == 2
    assert "output-schema-present.toml: path is not a JSONPath: " in result.stderr
