"""Under `recommended`, an argument may be explained in the description of its tool."""

import pytest

from conformance.checking import check_sources, load_settings
from conformance.source.tree import Tree

SERVER = """from mcp.server.fastmcp import FastMCP
import texts
mcp = FastMCP("shop")
@mcp.tool(description=%s)
def find(sku: str): ...
"""


def findings(expression, profile="recommended"):
    report = check_sources(Tree.of({"server.py": SERVER % expression}), load_settings(profile))
    return [(each.status, each.severity) for each in report.findings if each.rule == "argument-description"]


EXPLAINED = [
    "Args:\n    sku: Code printed on the box",
    "Args:\n    sku (str, optional): Code printed on the box",
    "Args:\n    sku:\n        Code printed on the box",
    "Args: sku: code printed on the box",
    "Parameters\n----------\nsku : str\n    Code printed on the box",
    ":param sku: Code printed on the box",
    ":param str sku: Code printed on the box",
    "@param sku code printed on the box",
    "sku - code printed on the box",
    "- `sku` \u2014 code printed on the box",
    "* **sku**: code printed on the box",
    "| sku | code printed on the box |",
    "`sku` is the code printed\non the box.",
    "Returns:\n    The price\n\nArgs:\n    sku: Code printed on the box",
    "Paramètres :\n- sku : code imprimé sur la boîte",
]
ONLY_NAMED = [
    "The sku is looked up in the stock.",
    "Takes `sku`.",
    "Requires the `sku` and `shelf` parameters.",
    "Args:\n    sku: The sku",
    "Args:\n    sku: TODO",
    "Args:\n    sku: Optional[str] = None",
    "Args:\n    sku:\n    shelf: Where the box stands",
    "Args:\n    old_sku: Code printed on the box",
    "- `sku`:\n- `shelf`: where the box stands",
    "Returns:\n    sku: Code printed on the box",
    "Returns:\n- sku: code printed on the box",
    "sku-based search of the stock",
    'Answers with {\n"sku": "printed on the box"}',
]


@pytest.mark.parametrize("text", EXPLAINED)
def test_an_explained_argument_passes_under_recommended_alone(text):
    description = repr(f"Finds an article.\n\n{text}")
    assert findings(description) == []
    assert findings(description, "all") == findings(description, "default") == [("fail", "error")]


@pytest.mark.parametrize("text", ONLY_NAMED)
def test_naming_an_argument_does_not_explain_it(text):
    assert findings(repr(f"Finds an article.\n\n{text}")) == [("fail", "warning")]


def test_a_description_that_is_not_known_may_explain_it():
    assert findings("texts.find()") == [("unknown", "warning")]
