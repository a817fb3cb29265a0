"""Our operators, applied to the samples: each gives its kind of change, and a harmless one gives none."""

from functools import cache

import pytest

from conformance.checking import read_path
from conformance.checking.settings import Flags, settings_for
from conformance.contract.run import compare, side_of
from conformance.languages import read
from conformance.model.spans import Span
from conformance.mutation.operators import load_operators
from conformance.mutation.plan import plan_mutants
from tests.schemas import ROOT

SAMPLES = ("catalogue_fastmcp", "catalogue_quarkus", "catalogue_spring")
GRAVEST = {
    "breaking": "required-tool-removed required-tool-renamed tool-renamed tool-name-camel-case uri-renamed "
    "required-argument-removed required-argument-renamed all-templates-removed",
    "wording": "tool-text-placeholder tool-text-removed argument-text-placeholder template-text-placeholder",
    "compatible": "read-only-tool-computes",
    "unknown": "file-cut-off",
    None: "argument-text-concatenated attributes-reordered declaration-reformatted decoy-commented-out "
    "decoy-in-string import-aliased method-renamed name-concatenated name-in-constant text-concatenated "
    "text-in-constant uri-in-constant reply-through-helper extension-resembles-schema",
}
EXPECTED = {operator: kind for kind, operators in GRAVEST.items() for operator in operators.split()}


@cache
def outcomes(sample, folder):
    path = ROOT / "sample_servers" / sample
    tool = next(each for each in read_path(path)[1].servers[0].tools if each.arguments)
    config = folder / f"{sample}.toml"
    config.write_text(f'profile = "all"\n[require.arguments]\n{tool.name} = ["{tool.arguments[0].name}"]\n')
    settings = settings_for(path, Flags(config=config, select=("required-primitives", *RULES)))
    tree, reading = read_path(path, settings)
    operators = [each for each in load_operators() if each.id in EXPECTED]
    one_each = {each.operator.id: each for each in plan_mutants(tree, reading, settings, operators)}

    def changes(copy):
        return compare(side_of(reading), side_of(copy), Span("")).changes

    standing = {(each.subject, each.message) for each in changes(reading)}
    return {
        operator: next(
            (it.kind for it in changes(read(mutant.apply(tree))) if (it.subject, it.message) not in standing),
            None,
        )
        for operator, mutant in one_each.items()
    }


RULES = sorted({each.rule for each in load_operators() if each.id in EXPECTED and each.rule})


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("configurations")


@pytest.mark.parametrize("sample", SAMPLES)
def test_each_mutant_gives_its_kind_of_change(sample, folder):
    found = outcomes(sample, folder)
    assert found == {operator: EXPECTED[operator] for operator in found}


def test_every_operator_is_tried(folder):
    assert {operator for sample in SAMPLES for operator in outcomes(sample, folder)} == set(EXPECTED)
