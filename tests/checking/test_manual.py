"""The rules as the manual lists them."""

import pytest

from conformance.checking.config import load_config
from conformance.checking.manual import load_manual
from conformance.checking.rules import Catalogue
from tests.checking.flawed_shop import CONFIG
from tests.checking.projects import SNAKE, write

pytestmark = pytest.mark.usefixtures("project")


def test_the_manual_lists_every_rule_in_the_order_of_the_largest_profile():
    manual = load_manual()
    ids = [entry.rule.id for entry in manual.entries]
    listed = [list(profile.rules) for profile in manual.profiles.values()]
    largest = listed[-1]
    assert set(manual.profiles) == {"minimal", "default", "workshop", "recommended", "all"}
    assert listed == sorted(listed, key=len)
    assert (ids[: len(largest)], sorted(ids)) == (largest, Catalogue().ids)


def test_the_manual_of_one_rule_follows_the_configuration():
    profile = f'format-version = 1\nsummary.en = "a"\nrules.{SNAKE}.weight = 0'
    config = f'rule-folders = ["own"]\n[rules.{SNAKE}]\nseverity = "warning"\noptions.prefix = "x_"'
    write({CONFIG: config, "own/profiles/ours.toml": profile})
    [entry] = load_manual(SNAKE, load_config(CONFIG)).entries
    assert entry.options == {"kind": "pattern", "field": "name", "pattern": "[a-z][a-z0-9_]*", "prefix": "x_"}
    assert {name: (rule.severity, rule.points) for name, rule in entry.uses.items()} == {
        "ours": ("warning", 0),
        "workshop": ("warning", 1.5),
        "default": ("warning", 1),
        "all": ("warning", 1),
    }
