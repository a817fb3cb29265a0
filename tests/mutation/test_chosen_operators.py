import json

import pytest
from click.testing import CliRunner

from conformance.cli import main
from tests.grade.classroom import python_project, write

CAMEL = "tool-name-camel-case"


def mutate(folder, *ids, defects=()):
    write(folder, python_project(*defects))
    chosen = [word for each in ids for word in ("--operator", each)]
    return CliRunner().invoke(main, ["mutate", str(folder), "--format", "json", *chosen])


def test_only_the_named_operators_and_their_rules_are_tried(tmp_path):
    report = json.loads(mutate(tmp_path, CAMEL, "tool-text-removed").stdout)
    assert {each["operator"] for each in report["mutants"]} == {CAMEL, "tool-text-removed"}
    assert {each["id"] for each in report["rules"]} == {"tool-name-snake-case", "tool-description"}
    assert report["verdict"] == "pass"


def test_a_harmless_edit_alone_proves_no_rule(tmp_path):
    assert json.loads(mutate(tmp_path, "decoy-in-comment").stdout)["verdict"] == "incomplete"


@pytest.mark.parametrize(
    ("name", "defects", "cause"),
    [
        ("tool-name-camelcase", (), f"did you mean '{CAMEL}'?"),
        ("tools-multiplied", (), "its rule, tool-count, is not on trial"),
        ("template-text-removed", ("no-template",), "nothing to change"),
    ],
)
def test_an_operator_that_cannot_be_tried_is_refused(tmp_path, name, defects, cause):
    result = mutate(tmp_path, name, defects=defects)
    assert result.exit_code == 2
    assert cause in result.stderr
