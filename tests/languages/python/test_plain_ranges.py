"""Plain version ranges are compared without packaging, and to the same effect."""

from itertools import product

from conformance.languages.python.frameworks.versions import version_in_use
from conformance.languages.python.manifests import read_manifest
from conformance.source.tree import Tree


def chosen(ranges):
    tree = Tree.of({"requirements.txt": f"fastmcp{ranges}"})
    return version_in_use(read_manifest(tree, "", []), "fastmcp")


def test_packaging_chooses_the_same_version():
    bounds = ["".join(it) for it in product(("<", "<=", "==", ">=", ">"), ("2", "2.10", "3.0.1"))]
    for first, second in product(bounds[:9], bounds):
        ranges = f"{first}, {second}"
        assert chosen(ranges) == chosen(f"{ranges},!=0.0.1"), ranges  # only packaging reads `!=`
