"""Under `workshop`, what is absent caps the score, and no change for the worse raises it."""

from decimal import Decimal

import pytest

from conformance.checking import check_sources, load_settings
from conformance.checking.losses import losses
from conformance.checking.settings import Flags, settings_for
from conformance.languages import open_tree, read
from conformance.model.errors import UsageError
from conformance.mutation.plan import plan_mutants
from conformance.source.tree import Tree
from tests.mutation.support import OPERATORS
from tests.samples.locations import FASTMCP, FLAWED, QUARKUS, SPRING

REQUIRED = ("find_service", "get_owner")
EXERCISE = load_settings("workshop", required_tools=REQUIRED)
DEFECTS = [each for each in OPERATORS.values() if each.rule]
REMOVALS = "required-tool-removed all-templates-removed handler-left-empty handler-returns-null file-fenced"

FIND = '@mcp.tool\ndef find_service():\n    "Give the record of one entry."\n    return store.rows()\n'
OWNER = '@mcp.tool\ndef get_owner():\n    "Say which team is on call for it."\n    return store.rows()\n'
TEMPLATE = '@mcp.resource("a://{name}")\ndef record(name):\n    "All that is known of it."\n    return name\n'
STUB = OWNER.replace("return store.rows()", "raise NotImplementedError")
PASTED = OWNER.replace("Say which team is on call for it.", "give the record of one entry")


def checked(*parts, settings=EXERCISE, **others):
    files = {
        "server.py": "import store\nfrom fastmcp import FastMCP\nmcp = FastMCP('shop')\n" + "".join(parts),
        "store.py": "def rows(): return open('rows.csv').read()",
        "requirements.txt": "fastmcp",
    }
    return check_sources(Tree.of(files | others), settings).servers[0]


def configured(folder, text):
    (folder / "mcp-conformance.toml").write_text(f"profile = 'workshop'\n{text}")
    return settings_for(folder, Flags(required_tools=REQUIRED))


@pytest.mark.parametrize(
    ("parts", "score", "capped_by"),
    [
        ((FIND, OWNER, TEMPLATE), 10, None),
        ((FIND, OWNER.replace("get_owner", "getOwner"), TEMPLATE), 7, "required-primitives"),
        ((FIND, OWNER), 6.5, "template-required"),
        ((FIND, OWNER, TEMPLATE.replace("return name", "pass")), 6.5, "handler-stub"),
        ((FIND, TEMPLATE), 5, "required-primitives"),
        ((FIND, STUB, TEMPLATE), 5, "required-primitives"),
        ((FIND, STUB.replace("get_owner", "getOwner"), TEMPLATE), 5, "required-primitives"),
        ((FIND.replace("find_service", "other"), STUB, TEMPLATE), 2.5, "required-primitives"),
        ((FIND,), 4.25, "required-primitives"),
        ((FIND, STUB), 4.25, "required-primitives"),
    ],
)
def test_what_is_absent_or_a_stub_caps_the_score(parts, score, capped_by):
    server = checked(*parts)
    assert (server.score, server.capped_by) == (score, capped_by)


def test_a_server_with_no_template_is_not_capped_outside_an_exercise():
    assert checked(FIND, OWNER, settings=load_settings("workshop")).capped_by is None


def test_stubs_are_no_tools_and_a_broken_file_does_not_hide_them():
    shell = checked(STUB)
    assert shell.rules["tools-required"] == "fail"
    assert checked(STUB, **{"broken.py": "def"}).score <= shell.score < 2


def test_a_required_stub_is_served_where_stubs_are_no_error():
    settings = load_settings("default", required_tools=REQUIRED)
    assert checked(FIND, STUB, settings=settings).rules["required-primitives"] == "pass"


def test_a_trainer_changes_or_lifts_a_cap(tmp_path):
    near = OWNER.replace("get_owner", "getOwner")
    milder = configured(tmp_path, "rules.required-primitives.case-caps.near = 8")
    assert [checked(FIND, it, TEMPLATE, settings=milder).score for it in (near, "")] == [8, 5]
    lifted = configured(tmp_path, "rules.required-primitives.cap = 10")
    assert [checked(FIND, it, TEMPLATE, settings=lifted).capped_by for it in (near, "")] == [None, None]
    with pytest.raises(UsageError, match=r"rules.required-primitives.case-caps: .*did you mean 'near'"):
        configured(tmp_path, "rules.required-primitives.case-caps.naer = 8")


def test_a_pasted_description_describes_no_tool():
    assert checked(FIND, PASTED, TEMPLATE).shares["tool-description"] == 0
    assert checked(FIND, PASTED, settings=load_settings()).rules["tool-description"] == "pass"


def test_an_alias_has_no_pasted_description():
    assert checked(FIND, "mcp.tool(find_service, name='lookup')\n").rules["tool-description"] == "pass"


def test_the_losses_name_each_rule_and_the_cap():
    server = checked(FIND, OWNER.replace("get_owner", "getOwner"), TEMPLATE)
    assert [(it.rule, it.kind, str(it.points)) for it in losses(server, EXERCISE)] == [
        ("required-primitives", "rule", "0.56"),
        ("tool-name-snake-case", "rule", "0.83"),
        ("required-primitives", "cap", "1.61"),
    ]


def scored(tree):
    """Also checks that what was lost is accounted for."""
    report = check_sources(tree, EXERCISE)
    for server in report.servers:
        assert sum(it.points for it in losses(server, EXERCISE)) == 10 - Decimal(str(server.score))
    return report.score


def mutants(tree, operators):
    return plan_mutants(tree, read(tree), EXERCISE, operators)


@pytest.mark.parametrize("sample", [FASTMCP, QUARKUS, SPRING, FLAWED], ids=lambda path: path.name)
def test_no_defect_raises_the_score_and_each_costs_a_good_sample_something(sample):
    tree = open_tree(sample)
    best = min(scored(tree), 9.99)
    defects = [each for each in mutants(tree, DEFECTS) if each.operator.rule in EXERCISE.rules]
    assert len(defects) > 20
    assert [(it.operator.id, it.label) for it in defects if scored(it.apply(tree)) > best] == []


@pytest.mark.parametrize("sample", [FASTMCP, QUARKUS], ids=lambda path: path.name)
@pytest.mark.parametrize(
    "flaws",
    [
        "home-path-opened",
        "tool-name-camel-case",
        "all-handlers-stubbed",
        "handler-opens-stream tool-text-removed argument-text-removed"
        " template-text-removed dependency-removed",
    ],
)
def test_taking_faulty_work_out_does_not_pay(sample, flaws):
    tree = open_tree(sample)
    for name in flaws.split():
        tree = mutants(tree, [OPERATORS[name]])[0].apply(tree)
    before = scored(tree)
    removals = mutants(tree, [OPERATORS[name] for name in REMOVALS.split()])
    assert removals
    assert [(it.operator.id, it.label) for it in removals if scored(it.apply(tree)) > before] == []
