import re

import pytest
from msgspec.structs import replace

from conformance.checking import Settings, check_sources
from conformance.checking.rules import Catalogue
from conformance.checking.wording import unknown_cases
from conformance.model.errors import UsageError
from conformance.source.data import shipped
from conformance.source.tree import Tree

SHIPPED = Catalogue()


@pytest.mark.parametrize("lang", ["en", "fr"])
@pytest.mark.parametrize("language", ["java", "python", "typescript"])
@pytest.mark.parametrize("rule_id", SHIPPED.ids)
def test_examples(rule_id, language, lang):
    rule = SHIPPED.rule(rule_id)
    example = rule.examples[language]
    rules = {"source-parses": SHIPPED.rule("source-parses"), rule_id: rule}
    settings = Settings(profile="example", rules=rules, required_tools=example.required_tools)
    bad, good = (
        check_sources(Tree.of(files), replace(settings, lang=lang)) for files in (example.bad, example.good)
    )
    assert (bad.rules[rule_id], good.rules[rule_id], good.verdict) == ("fail", "pass", "pass")
    for found in bad.findings:
        assert found.rule == rule_id
        assert all(
            part and "$" not in part for part in (found.message, found.expected, found.found, found.fix)
        )


def test_french_covers_every_case():
    assert unknown_cases("fr").keys() == unknown_cases("en").keys()
    for rule in map(SHIPPED.rule, SHIPPED.ids):
        assert rule.text["fr"].cases.keys() == rule.text["en"].cases.keys()


def test_the_data_table_is_shared():
    assert SHIPPED.rule("adapter-delegates").check.data == SHIPPED.rule("adapter-data-access").check.data


@pytest.mark.parametrize("keeps_library", [True, False])
def test_a_rule_gets_from_the_library_only_what_it_asks_for_and_lacks(tmp_path, keeps_library):
    name, line = "adapter-data-access.toml", 'from-library = ["data"]\n'
    own = (line if keeps_library else "") + 'data.loaders = [{ category = "sql", callees = ["acme.*"] }]\n'
    (tmp_path / name).write_text((shipped("rules") / name).read_text("utf-8").replace(line, own), "utf-8")
    data = Catalogue(shipped("rules"), tmp_path).rule("adapter-delegates").check.data
    assert [loader.callees for loader in data.loaders] == [("acme.*",)]
    assert ("urlopen" in data.unmistakable_methods) is keeps_library


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ("severity =", "severty =", "unknown key 'severty'; did you mean 'severity'?"),
        ('kind = "pattern"', 'kind = "patern"', "did you mean 'pattern'?"),
        ('field = "name"', 'feld = "name"', "unknown key 'feld'; did you mean 'field'?"),
        ("[a-z][", "([a-z][", "not a regular expression"),
        ("$value", "$valeu", "unknown placeholder 'valeu'"),
        ('subject = "tool"', 'subject = "file"', "applies to: tool"),
        ('id = "', 'id = "x', "differs from the name of the file"),
        ("[check]", '[check]\noptions-from = "tool-name-snake-case"', "circle"),
        ("[check]", '[check]\nfrom-library = ["writer"]', "unknown option 'writer'; did you mean 'writers'?"),
        ("[check]", '[check]\nfrom-library = "data"', "from-library: expected `array`"),
        ("[check]", '[check]\nfrom-library = ["data"]', "unknown key 'data'"),
        ("format-version = 1", "format-version = 2", "not supported"),
    ],
)
def test_a_faulty_rule_file_is_explained(tmp_path, old, new, error):
    name = "tool-name-snake-case.toml"
    (tmp_path / name).write_text((shipped("rules") / name).read_text("utf-8").replace(old, new, 1), "utf-8")
    with pytest.raises(UsageError, match=f"{name}: .*{re.escape(error)}"):
        Catalogue(tmp_path).rule("tool-name-snake-case")
