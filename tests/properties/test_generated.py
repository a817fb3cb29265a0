"""Seeded projects and manifests give a report, and costly code is cut short."""

from random import Random

import pytest

from conformance.languages import budget
from tests.properties.grammar import MANIFESTS, project, slipped_manifest
from tests.properties.odd_programs import HEAD
from tests.properties.support import checked


@pytest.mark.parametrize("seed", range(20))
def test_a_generated_project_gives_a_report(seed):
    assert checked(project(Random(seed)), "all").servers


@pytest.mark.parametrize("name", MANIFESTS)
def test_a_manifest_with_slips_gives_a_report(name):
    for seed in range(4):
        assert checked(slipped_manifest(name, Random(seed)), "all").servers


@pytest.mark.parametrize(
    "code",
    [
        "from config import *\nprint(PORT)",
        "import config\ndir(config); inspect.getmembers(config); config.PORT",
        "class Kind(enum.Enum):\n    locals().update(json.load(open('kinds')))",
    ],
)
def test_names_that_are_set_at_run_time_are_no_fault(code):
    config = "import yaml\nglobals().update(yaml.safe_load(open('config.yml')))"
    report = checked({"server.py": f"{HEAD}{code}\napp.tool(fn)\napp.run()", "config.py": config})
    assert report.rules["server-starts"] == "pass"


def test_comments_do_not_add_to_the_budget(monkeypatch):
    monkeypatch.setattr(budget, "BASE_BUDGET", 0)
    code = HEAD + "for n in range(3000): text = f'Looks one of {n} records up.'\n"
    code += "app.tool(fn, description=text)\n"
    plain, commented = (checked({"server.py": code + "# remark\n" * lines}) for lines in (0, 20_000))
    assert plain.rules == commented.rules
    assert "unknown" in plain.rules.values()
