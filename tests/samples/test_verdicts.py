import json

import pytest
from click.testing import CliRunner

from conformance.checking import load_settings
from conformance.cli import main
from tests.samples.locations import FASTMCP, FLAWED, QUARKUS, SPRING, TYPESCRIPT, WORKSHOP


def run(command, sample):
    arguments = [command, str(sample), *WORKSHOP, "--strict", "--format", "json"]
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    return result.exit_code, json.loads(result.stdout)


@pytest.mark.parametrize("sample", [QUARKUS, SPRING, FASTMCP, TYPESCRIPT], ids=lambda path: path.name)
class TestGoodSample:
    def test_scores_ten(self, sample):
        status, report = run("check", sample)
        assert (status, report["score"], report["findings"]) == (0, 10, [])

    def test_proves_every_rule(self, sample):
        status, report = run("mutate", sample)
        assert {rule["id"]: rule["status"] for rule in report["rules"]} == dict.fromkeys(
            load_settings("workshop").rules, "proven"
        )
        assert {mutant["outcome"] for mutant in report["mutants"]} == {"caught", "quiet"}
        assert (status, report["verdict"]) == (0, "pass")


def test_the_flawed_sample_fails_for_its_own_faults():
    status, report = run("check", FLAWED)
    assert status == 1
    assert {finding["rule"] for finding in report["findings"]} == {
        "adapter-data-access",
        "adapter-delegates",
        "argument-description",
        "mcp-dependency-declared",
        "required-primitives",
        "template-description",
        "tool-description",
        "tool-name-snake-case",
    }
