"""Rule and profile files that users write."""

import pkgutil
from importlib import import_module
from pathlib import Path

import pytest
from msgspec.structs import asdict, replace

from conformance.checking import kinds
from conformance.checking.kinds import KINDS, kind_named
from conformance.checking.kinds.base import Kind
from conformance.checking.profiles import Selection
from conformance.checking.rules import Catalogue, Rule
from conformance.checking.settings import Flags, settings_for
from conformance.checking.wording import Case
from conformance.source.data import shipped
from tests.checking.flawed_shop import CONFIG
from tests.checking.projects import SNAKE, refusal, write

pytestmark = pytest.mark.usefixtures("project")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[check]", "[chick]", "table 'check' is missing"),
        ('"pattern"', '"patern"', "unknown kind 'patern'; did you mean 'pattern'?"),
        ('kind = "pattern"', "", "unknown kind ''; expected one of: at-least-one, "),
        (
            "[check]",
            f'[check]\noptions-from = "{SNAKE}s"',
            f"unknown rule '{SNAKE}s'; did you mean '{SNAKE}'?",
        ),
        ("[check]", f'[check]\noptions-from = "{SNAKE}"', "options-from goes round in a circle"),
        ("[text.fr]", "[text.en.cases.prefix]\n[text.fr]", "unknown case 'prefix'; did you mean 'prefixed'?"),
        ("$value", "$valeu", "unknown placeholder 'valeu'; did you mean 'value'?"),
    ],
)
def test_a_faulty_rule_is_blamed_on_its_file(old, new, message):
    name = f"{SNAKE}.toml"
    write({name: (shipped("rules") / name).read_text("utf-8").replace(old, new, 1)})
    assert refusal(Catalogue(Path()).rule, SNAKE).startswith(f"{name}: {message}")


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('extends = "ours"', "extends goes round in a circle"),
        ('extends = "minimel"', "unknown profile 'minimel'; did you mean 'minimal'?"),
        ("rules.hiden-text = {}", "unknown rule 'hiden-text'; did you mean 'hidden-text'?"),
    ],
)
def test_a_faulty_profile_is_blamed_on_its_file(body, message):
    path = "own/profiles/ours.toml"
    write(
        {
            CONFIG: 'profile = "ours"\nrule-folders = ["own"]',
            path: f'format-version = 1\nsummary.en = "a"\n{body}',
        }
    )
    assert refusal(settings_for, ".", Flags()) == f"{path}: {message}"


@pytest.mark.parametrize(
    ("rule_id", "change", "message"),
    [
        (SNAKE, lambda rule: {"text": {"fr": rule.text["fr"]}}, "table 'text.en' is missing"),
        ("tool-name-unique", lambda rule: {"subject": "file"}, "this kind of check applies to: tool, prompt"),
        (
            "tool-name-unique",
            lambda rule: {"text": {"en": replace(rule.text["en"], cases={"a": Case()})}},
            "unknown case 'a'",
        ),
    ],
)
def test_a_rule_that_contradicts_its_kind(rule_id, change, message):
    rule = Catalogue().rule(rule_id)
    with pytest.raises(ValueError, match=f"^{message}$"):
        Rule(**asdict(rule) | change(rule))


def test_a_profile_changes_only_what_it_names():
    rule = Catalogue().rule(SNAKE)
    assert Selection().apply(rule) == rule
    assert Selection(severity="warning", weight=0).apply(rule) == replace(rule, severity="warning", weight=0)


def test_every_kind_is_listed_under_its_own_tag():
    listed = {tag: kind_named(tag) for tag in KINDS}
    for module in pkgutil.iter_modules(kinds.__path__):
        import_module(f"{kinds.__name__}.{module.name}")
    ours = [it for it in Kind.__subclasses__() if it.__module__.startswith(kinds.__name__)]

    assert listed == {kind.__struct_config__.tag: kind for kind in ours}
