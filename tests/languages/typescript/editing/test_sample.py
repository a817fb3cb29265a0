"""Mutants and fixes of the sample, judged by the rules and by the real compiler."""

import json
import re
from functools import cache

import pytest
from msgspec.structs import replace

from conformance.checking import check_sources, load_settings
from conformance.checking.config import ConfigFile
from conformance.checking.fixes.trial import mend
from conformance.checking.kinds.base import Requirements
from conformance.checking.settings import Flags, resolve
from conformance.languages import open_tree, read
from conformance.mutation import claims
from conformance.mutation.rule_scorer import RuleScorer
from conformance.source.tree import Tree
from tests.languages.typescript import node
from tests.mutation.one_by_one import prove
from tests.mutation.support import OPERATORS, WORKSHOP
from tests.samples.locations import TYPESCRIPT

ALL = replace(
    load_settings("all", required_tools=("find_service",)),
    required=Requirements(
        arguments={"get_owner": ("name",)},
        templates=("service://{name}",),
        prompts=("draft_incident_notice",),
    ),
)
RECOMMENDED = load_settings("recommended", required_tools=("find_service",))
COUNT = resolve(ConfigFile(), Flags(select=("tool-count",)))
# The compiler sees these defects too, but a build that only strips types lets them through.
REFUSED = {
    "handler-left-empty",
    "handler-returns-null",
    "input-schema-made-plain",
    "name-never-bound",
    "reply-not-awaited",
}
SLIPS = (
    ('"get_owner"', '"getOwner"'),
    ("Get the name", r"Get the\u200b name"),
    ("    const services =", "    console.log(keyword);\n    const services ="),
    (
        'limit: z.number().int().default(10).describe("Most services to return")',
        "/** Most services to return */\n      limit: z.number().int().default(10)",
    ),
)


@cache
def sample():
    return open_tree(TYPESCRIPT)


def planned(settings):
    operators = [it for it in OPERATORS.values() if it.concerns(settings.rules)]
    return claims.plan(sample(), read(sample()), settings, operators)


def assert_proven(settings, mutants):
    proof = prove(sample(), RuleScorer(settings), [], mutants)
    wrong = [it for it in proof.trials if it.outcome not in ("caught", "quiet")]
    assert [(it.mutant.operator.id, it.mutant.label, it.outcome, it.reacted) for it in wrong] == []
    assert {it.id: it.status for it in proof.rules} == dict.fromkeys(settings.rules, "proven")


@pytest.mark.parametrize("settings", [ALL, RECOMMENDED, COUNT], ids=["all", "recommended", "tool-count"])
def test_one_mutant_of_each_operator_proves_every_rule(settings):
    assert_proven(settings, list({it.operator.id: it for it in planned(settings)}.values()))


def fixed_sample():
    files = {name: file.text for name, file in sample().files.items()}
    for right, wrong in SLIPS:
        assert right in files["src/server.ts"]
        files["src/server.ts"] = files["src/server.ts"].replace(right, wrong)
    tree = Tree.of(files)
    findings = check_sources(tree, ALL).findings
    return mend(tree, ALL, findings, unsafe=True).tree


def test_fixes_give_back_what_the_sample_served():
    text = fixed_sample().files["src/server.ts"].text
    assert "console.error(keyword);" in text
    left = re.sub(r" +(?:console\.error.*|/\*\*.*)\n", "", text)
    assert left == sample().files["src/server.ts"].text


@pytest.mark.download
def test_mutants_and_the_fixed_sample_compile_unless_meant_not_to(tmp_path):
    mutants = {it.edits: it for each in (WORKSHOP, ALL, RECOMMENDED, COUNT) for it in planned(each)}.values()
    copies = {
        f"{it.operator.id}.{rank}": it.apply(sample())
        for rank, it in enumerate(mutants)
        if it.operator.rule != "source-parses"  # one syntax error keeps the compiler from checking types
    }
    assert len(copies) > 200
    for folder, copy in (copies | {"fixed": fixed_sample()}).items():
        (tmp_path / folder).mkdir()
        json.loads(copy.files["package.json"].text)
        for file in copy.ending(".ts"):
            (tmp_path / folder / file.name.removeprefix("src/")).write_text(file.text, "utf-8")
    manifest = json.loads((TYPESCRIPT / "package.json").read_text())
    node.link(tmp_path, node.pinned(manifest))
    options = json.loads((TYPESCRIPT / "tsconfig.json").read_text())["compilerOptions"] | {"rootDir": "."}
    (tmp_path / "tsconfig.json").write_text(json.dumps({"compilerOptions": options}))
    (tmp_path / "package.json").write_text(json.dumps(manifest))
    said = node.tsc(tmp_path, "--noEmit", "--pretty", "false").stdout
    refused = set(re.findall(r"(?m)^([\w.-]+)/\w+\.ts\(", said))
    assert refused == {it for it in copies if it.partition(".")[0] in REFUSED}, said[-3000:]
