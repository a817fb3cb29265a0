"""Where an edit fits, and where it would not mean what its operator says."""

import pytest

from conformance.checking import check_sources
from conformance.languages import read
from conformance.source.tree import Tree
from tests.mutation.support import WORKSHOP, mutants_of

PYTHON = "from fastmcp import FastMCP\nmcp = FastMCP('demo')\n"
SDK = "from mcp.server.fastmcp import FastMCP\nmcp = FastMCP()\n"
JAVA = "import io.quarkiverse.mcp.server.Tool;\npublic class A { %s }"
DESCRIBED = "'Walks to a nearby place.'"


def python(source):
    return Tree.of({"server.py": PYTHON + source})


def java(members, **others):
    return Tree.of({"A.java": JAVA % members} | {f"{name}.java": text for name, text in others.items()})


def changed(tree, operator):
    [mutant] = mutants_of(tree, operator)
    return mutant.apply(tree)


@pytest.mark.parametrize(
    ("operator", "tree"),
    [
        ("tool-renamed", python(f"@mcp.tool\ndef go(): {DESCRIBED}\nALLOWED = ['go']")),
        ("tool-renamed", python(f"@mcp.tool\ndef goAway(): {DESCRIBED}")),
        ("tool-renamed", python(f"@mcp.tool\ndef find_service(): {DESCRIBED}")),
        ("text-with-brackets", python("@mcp.tool(description='TODO')\ndef go(): ...")),
        (
            "text-concatenated",
            python(f"TEXT = {DESCRIBED}\n@mcp.tool(description=TEXT)\ndef go(): ..."),
        ),
        ("method-renamed", python("@mcp.tool(name='one')\ndef go(): ...\ngo()")),
        ("method-renamed", java('@Tool(name = "one") @Override public String get() { return ""; }')),
        ("class-renamed", java('@Tool String go() { return ""; }', B="import p.A; class B { A a; }")),
        ("reply-serialised", python("@mcp.tool\ndef go() -> bytes: return b''")),
        ("reply-serialised", java('@Tool String go() { return ""; }')),
        ("import-in-full", java('int io; @Tool String go() { return ""; }')),
        (
            "import-in-full",
            Tree.of({"s.py": SDK + "@mcp.tool()\ndef go(): ..."}),
        ),
        ("attributes-reordered", python("@mcp.tool(name='one')\ndef go(): ...")),
    ],
)
def test_no_site_where_the_change_would_not_be_harmless(operator, tree):
    assert read(tree).servers[0].tools
    assert mutants_of(tree, operator) == []


def test_a_removed_description_does_not_fall_back_on_the_docstring():
    tree = python(f"@mcp.tool(description={DESCRIBED}, name='go')\ndef go(): 'Runs to a distant place.'")
    assert not read(changed(tree, "tool-text-removed")).servers[0].tools[0].description


@pytest.mark.parametrize("operator", ["name-in-constant", "name-concatenated", "method-renamed"])
def test_a_mounted_prefix_is_not_written_into_the_name(operator):
    tree = python("sub = FastMCP('sub')\n@sub.tool\ndef go(): ...\nmcp.mount(sub, namespace='far')")
    assert [tool.name for tool in read(changed(tree, operator)).servers[0].tools] == ["far_go"]


def test_a_bad_name_through_the_method_leaves_no_name_attribute():
    tree = changed(java('@Tool(name = "go_far") String walk() { return ""; }'), "tool-name-from-method")
    assert "@Tool() String goFar()" in tree.files["A.java"].text


def test_only_the_handlers_own_replies_are_wrapped():
    tree = python("@mcp.tool\ndef go() -> str:\n    def inner(): return b''\n    return 'a'")
    text = changed(tree, "reply-serialised").files["server.py"].text
    assert "return b''" in text
    assert "return mutant_json.loads(mutant_json.dumps(('a')))" in text


def test_a_log_call_leaves_delegation_decided():
    tree = changed(java('@Tool String go() { return ""; }'), "decoy-in-log")
    assert check_sources(tree, WORKSHOP).rules["adapter-delegates"] == "fail"


def test_a_fixed_resource_with_an_unknown_uri_does_not_stand_in_for_the_removed_templates():
    source = """import io.quarkiverse.mcp.server.*;
    class A {
        ResourceManager resources;
        void add(String uri) { resources.newResource("n").setUri(uri).setHandler(a -> null).register(); }
        @ResourceTemplate(uriTemplate = "a://{id}") String one(String id) { return id; }
    }"""
    tree = changed(Tree.of({"A.java": source}), "all-templates-removed")
    assert len(read(tree).servers[0].resources) == 1
    assert check_sources(tree, WORKSHOP).rules["template-required"] == "fail"
