from functools import cache
from pathlib import Path

from conformance.checking import load_settings
from conformance.checking.engine import check_sources
from conformance.languages import open_tree
from conformance.report.check import json as check_json
from conformance.report.check import text as check_text
from conformance.source.tree import Tree

SAMPLES = Path(__file__).parents[2] / "sample_servers"
NAMES = ("catalogue_fastmcp", "catalogue_flawed", "catalogue_quarkus", "catalogue_spring")
settings = cache(load_settings)


@cache
def sample(name):
    return {file.name: file.text for file in open_tree(SAMPLES / name).files.values()}


def checked(files, profile="workshop"):
    """Goes on to both reports, which must cope with whatever was read."""
    report = check_sources(files if isinstance(files, Tree) else Tree.of(files), settings(profile))
    check_json.render(report, settings(profile)).encode()
    check_text.render(report, settings(profile)).encode()
    return report
