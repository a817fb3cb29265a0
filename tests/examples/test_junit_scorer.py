"""The example scorer, through real Maven."""

import json
import shlex
import shutil

import pytest
from click.testing import CliRunner

from conformance.cli import main
from conformance.mutation import run
from tests.mutation.support import OPERATORS
from tests.samples.locations import CHECKOUT, QUARKUS, WORKSHOP

pytestmark = pytest.mark.java

OUTCOMES = {
    "tool-name-camel-case": "caught",
    "helper-queries-database": "missed",
    "decoy-in-comment": "quiet",
    "name-in-constant": "false_alarm",
}


def test_the_example_shows_a_catch_and_a_blind_spot(tmp_path, monkeypatch):
    suite = shutil.copytree(
        CHECKOUT / "examples/junit_scorer", tmp_path / "suite", ignore=shutil.ignore_patterns("target")
    )
    monkeypatch.setattr(run, "load_operators", lambda: [OPERATORS[name] for name in OUTCOMES])
    line = f"mvn -q -f {shlex.quote(str(suite))} -Dtest=ConformiteTest -Dserveur.genere.dir={{}} test"
    reports = f"{suite}/target/surefire-reports/*.xml"
    options = ["--scorer", line, "--reports", reports, "--mapping", "workshop", "--sample", "4"]

    result = CliRunner().invoke(main, ["mutate", str(QUARKUS), *WORKSHOP, *options, "--format", "json"])

    assert result.exit_code == 1, result.stderr
    mutants = {mutant["operator"]: mutant for mutant in json.loads(result.stdout)["mutants"]}
    assert {name: mutant["outcome"] for name, mutant in mutants.items()} == OUTCOMES
    red_tests = mutants["tool-name-camel-case"]["red_tests"]
    assert [test["name"] for test in red_tests if test["right"]] == ["tools_nommes_en_snake_case"]
