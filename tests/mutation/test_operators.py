import re

import pytest

from conformance.checking import load_settings
from conformance.checking.config import ConfigFile
from conformance.checking.rules import Catalogue
from conformance.checking.settings import Flags, resolve
from conformance.languages import open_tree, read
from conformance.model.errors import UsageError
from conformance.mutation import operators as kinds
from conformance.mutation.operators import load_operators
from conformance.mutation.plan import plan_mutants
from conformance.source.data import shipped
from conformance.source.tree import Tree
from tests.mutation.support import OPERATORS
from tests.samples.locations import CHECKOUT, FASTMCP, QUARKUS, SPRING, TYPESCRIPT

VALID = """
id = "shout"
summary = "Capitals are refused."
rule = "tool-name-snake-case"
subject = "tool"
[edit]
kind = "set-text"
field = "name"
value = "$pascal"
"""


def with_the_official_sdk():
    """The Python sample leaves the SDK's version to FastMCP, so it offers no range to break."""
    return Tree.of(Catalogue().rule("sdk-version-range").examples["python"].good)


@pytest.mark.parametrize("language", ["java", "python", "typescript"])
def test_every_shipped_rule_has_a_defect_in_each_language(language):
    trees = [open_tree(QUARKUS), open_tree(SPRING)]
    if language == "python":
        trees = [open_tree(FASTMCP), with_the_official_sdk()]
    elif language == "typescript":
        trees = [open_tree(TYPESCRIPT)]
    trees.append(Tree.of(Catalogue().rule("tool-annotations").examples[language].good))
    covered = set().union(*map(rules_with_a_site, trees))
    assert {path.stem for path in shipped("rules").glob("*.toml")} == covered - {None}


def rules_with_a_site(tree):
    reading, covered = read(tree), set()
    for profile in shipped("rules").glob("profiles/*.toml"):
        settings = load_settings(profile.stem, required_tools=("find_service",))
        covered |= {each.operator.rule for each in plan_mutants(tree, reading, settings, OPERATORS.values())}
    on_request = resolve(ConfigFile(), Flags(select=("tool-annotations", "tool-count")))
    return covered | {
        each.operator.rule for each in plan_mutants(tree, reading, on_request, OPERATORS.values())
    }


def test_the_manual_lists_every_operator():
    manual = (CHECKOUT / "docs/reference/operators.md").read_text()
    assert [name for name in OPERATORS if f"`{name}`" not in manual] == []


def test_files_are_named_after_their_operators():
    assert {path.stem for path in shipped("mutants").glob("*/*.toml")} == set(OPERATORS)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("field =", "feild =", "unknown key 'feild'"),
        ("$pascal", "$pascale", "did you mean 'pascal'"),
        ("$pascal", "5 $", r"must be written \$\$"),
        ("value =", "pattern = '('\nvalue =", "not a regular expression"),
        ('"tool"', '"file"', "needs one of these subjects"),
        ("set-text", "explode", "explode"),
        ('"$pascal"', '"x"\n[[also]]\nkind = "rename-class"\nvalue = "A"', "needs one of these subjects"),
        ('"$pascal"', '"x"\n[[also]]\nkind = "insert-code"\ncode.java.reply = "f()"', "exactly once"),
        ('rule = "tool-name-snake-case"', "", "in defects/"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, old, new, complaint):
    (tmp_path / "defects").mkdir()
    (tmp_path / "defects/shout.toml").write_text(VALID.replace(old, new))
    with pytest.raises(UsageError, match=f"shout.toml: .*{complaint}"):
        load_operators(tmp_path)


def test_an_id_is_used_once(tmp_path):
    (tmp_path / "defects").mkdir()
    for name in ("a", "b"):
        (tmp_path / f"defects/{name}.toml").write_text(VALID)
    with pytest.raises(UsageError, match="already has the id 'shout'"):
        load_operators(tmp_path)


PLACEHOLDERS = "expected one of: camel, kebab, name, pascal, text, words"


@pytest.mark.parametrize(
    ("kind", "fields", "message"),
    [
        (
            kinds.SetText,
            {"field": "name", "value": "$"},
            "a dollar sign that starts no placeholder must be written $$",
        ),
        (
            kinds.RenameClass,
            {"value": "$sibling"},
            f"unknown placeholder 'sibling'; {PLACEHOLDERS.replace('words', 'unique, words')}",
        ),
        (kinds.RenameHandler, {"value": "$sibling"}, f"unknown placeholder 'sibling'; {PLACEHOLDERS}"),
        (
            kinds.RespellImport,
            {"written": "full", "pattern": "*"},
            "pattern is not a regular expression: nothing to repeat at position 0",
        ),
        (
            kinds.Snippet,
            {"member": "$zz"},
            "unknown placeholder 'zz'; expected one of: FRESH, argument, fresh, name, number",
        ),
        (
            kinds.Snippet,
            {"reply": "$zz"},
            "unknown placeholder 'zz'; expected one of: FRESH, argument, fresh, name, number, value",
        ),
        (kinds.Snippet, {"reply": "$value$value"}, "reply must hold $value exactly once"),
        (
            kinds.Operator,
            {"id": "a", "summary": "", "subject": "tool", "edit": kinds.ExtractConstant(field="uri")},
            "this edit needs one of these subjects: all-templates, required-template, resource, template",
        ),
    ],
)
def test_a_faulty_operator(kind, fields, message):
    with pytest.raises(ValueError, match=f"^{re.escape(message)}$"):
        kind(**fields)
