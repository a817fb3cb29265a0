"""How flags and a configuration become settings."""

from pathlib import Path

import pytest
from msgspec.structs import replace

from conformance.checking import load_settings
from conformance.checking.config import load_config
from conformance.checking.settings import Flags, settings_for
from tests.checking.flawed_shop import CONFIG, ONLY_NAMES
from tests.checking.projects import SNAKE, refusal, write

pytestmark = pytest.mark.usefixtures("project")


@pytest.mark.parametrize(
    ("config", "flags", "message"),
    [
        ("", {"min_score": 10.5}, "the minimum score must be between 0 and 10, not 10.5"),
        ("", {"min_score": -1.0}, "the minimum score must be between 0 and 10, not -1"),
        ("", {"required_tools": (" ",)}, "the name of a required tool is empty"),
        (
            ONLY_NAMES,
            {"required_tools": ("a",)},
            "something is required, but the rule required-primitives is switched off",
        ),
        (
            ONLY_NAMES + 'require.prompts = ["a"]',
            {},
            "something is required, but the rule required-primitives is switched off",
        ),
        ("select = []", {}, "no rule is left to run"),
        ("", {"ignore": ("hiden-text",)}, "unknown rule 'hiden-text'; did you mean 'hidden-text'?"),
        ("", {"profile": "defaut"}, "unknown profile 'defaut'; did you mean 'default'?"),
        (
            'profile = "defaut"',
            {},
            f"{CONFIG}: unknown profile 'defaut'; did you mean 'default'? (in profile)",
        ),
        *(
            (
                f"{key} = {value}",
                {},
                f"{CONFIG}: unknown rule 'hiden-text'; did you mean 'hidden-text'? (in {key})",
            )
            for key, value in {
                "select": '["hiden-text"]',
                "extend-select": '["hiden-text"]',
                "ignore": '["hiden-text"]',
                "rules": "{hiden-text = {}}",
            }.items()
        ),
        ('rule-folders = ["own"]', {}, f"{CONFIG}: no such folder: own (in rule-folders)"),
        (f'rules.{SNAKE}.options.kind = "a"', {}, f"{CONFIG}: rules.{SNAKE}: 'kind' cannot be changed"),
        (
            f'rules.{SNAKE}.extend-options.options-from = "a"',
            {},
            f"{CONFIG}: rules.{SNAKE}: 'options-from' cannot be changed",
        ),
        (
            'rules.identity-argument.extend-options.vocabulary.people = "a"',
            {},
            f"{CONFIG}: rules.identity-argument: "
            "extend-options adds a list to a list; set 'people' in options",
        ),
    ],
)
def test_settings_that_are_refused(config, flags, message):
    write({CONFIG: config})
    assert refusal(settings_for, ".", Flags(**flags)) == message


def test_settings_carry_what_was_asked_for():
    asked = load_settings("minimal", required_tools=["a", "a"], strict=True, min_score=10, lang="fr")
    usual = load_settings(min_score=0)
    assert [
        (each.profile, each.required_tools, each.strict, each.min_score, each.lang) for each in (asked, usual)
    ] == [
        ("minimal", ("a",), True, 10, "fr"),
        ("default", (), False, 0, "en"),
    ]
    write({CONFIG: 'baseline = "b.json"\noperator-folders = ["ops"]\nignore-operators = ["a"]'})
    configured = settings_for(".", Flags(select=(SNAKE,)))
    assert (configured.baseline, configured.operator_folders, configured.ignored_operators) == (
        Path.cwd() / "b.json",
        (Path.cwd() / "ops",),
        ("a",),
    )
    wary = configured.distrusting()
    assert (wary.baseline, wary.suppressions, wary.skips) == (
        None,
        False,
        replace(configured.skips, ignore_files=False),
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tool = 1", "there is no table [tool.mcp-conformance]"),
        ("tool.mcp-conformance = 1", "tool.mcp-conformance must be a table"),
    ],
)
def test_a_manifest_without_our_table(text, message):
    write({"pyproject.toml": text})
    assert refusal(load_config, "pyproject.toml") == f"pyproject.toml: {message}"
