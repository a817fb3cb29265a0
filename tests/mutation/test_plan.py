import pytest

from conformance.languages import open_tree
from conformance.source.tree import Tree
from tests.mutation.support import OPERATORS, WORKSHOP, mutants_of
from tests.samples.locations import FASTMCP, FLAWED, QUARKUS, SPRING

HEADER = "from fastmcp import FastMCP\nmcp = FastMCP('demo')\n"


def labels(source, *operator_ids):
    return [mutant.label for mutant in mutants_of(Tree.of({"server.py": HEADER + source}), *operator_ids)]


def is_about_the_marks(operator):
    """The rules with no weight are about shapes that not every sample has, such as a hand-written schema."""
    needs_configuring = operator.subject in ("required-argument", "required-template", "required-prompt")
    return (
        operator.concerns([name for name, rule in WORKSHOP.rules.items() if rule.weight])
        and not needs_configuring
    )


@pytest.mark.parametrize("sample", [QUARKUS, SPRING, FASTMCP], ids=lambda path: path.name)
def test_every_operator_finds_a_site_in_each_good_sample(sample):
    operators = [mutant.operator for mutant in mutants_of(open_tree(sample))]
    no_site = set() if sample == FASTMCP else {"import-aliased"}
    in_profile = {name for name, each in OPERATORS.items() if is_about_the_marks(each)}
    assert in_profile - {operator.id for operator in operators} == no_site
    kinds = [operator.kind for operator in operators]
    assert kinds.count("defect") >= 40
    assert kinds.count("harmless") >= 15


def test_planning_does_not_read_the_tree_again(monkeypatch):
    monkeypatch.setattr("conformance.mutation.plan.read", lambda tree: pytest.fail("read again"))
    tools = "".join(f"@mcp.tool\ndef go_{rank}(): 'Walks to a nearby place.'\n" for rank in range(100))
    assert len(labels(tools + "@mcp.prompt\ndef ask(): ...")) > 2000


def test_a_defect_fits_only_a_subject_that_passes_its_rule():
    tree = open_tree(FLAWED)
    assert [mutant.label for mutant in mutants_of(tree, "tool-name-capitalised")] == ["get_owner"]
    assert [mutant.label for mutant in mutants_of(tree, "tool-text-blank")] == ["findService"]
    assert mutants_of(tree, "handler-reads-file") == []


def test_an_edit_that_changes_nothing_is_no_mutant():
    source = "@mcp.tool\ndef search(): ...\n@mcp.tool\ndef get_owner(): ..."
    assert labels(source, "tool-name-camel-case") == ["get_owner"]


def test_identical_edits_count_once():
    source = "def go(): ...\nmcp.tool(name='one')(go)\nmcp.tool(name='two')(go)"
    assert labels(source, "decoy-in-comment") == ["one"]


def test_a_harmless_edit_leaves_alone_a_value_that_other_code_may_read():
    source = (
        "URI = 'shared://a'\n@mcp.resource(URI)\ndef shared(): return URI\n"
        "@mcp.resource('own://b')\ndef own(): return ''"
    )
    tree = Tree.of({"server.py": HEADER + source})
    copies = [mutant.apply(tree).files["server.py"].text for mutant in mutants_of(tree, "uri-renamed")]
    assert all("URI = 'shared://a'" in text for text in copies)
    assert any("renamed-own://b" in text for text in copies)


def test_new_names_do_not_clash_with_the_file():
    tree = Tree.of({"server.py": HEADER + "MUTANT_NAME = 1\n@mcp.tool(name='go')\ndef go(): ..."})
    [mutant] = mutants_of(tree, "name-in-constant")
    assert '+MUTANT1_NAME = "go"' in mutant.diff(tree)


def test_a_removal_that_leaves_no_server_is_no_mutant():
    source = "import io.quarkiverse.mcp.server.*;\nclass A { @Tool int go() { return 1; } %s }"
    prompt = "@Prompt PromptMessage ask() { return null; }"
    assert mutants_of(Tree.of({"A.java": source % ""}), "all-tools-removed") == []
    assert len(mutants_of(Tree.of({"A.java": source % prompt}), "all-tools-removed")) == 1


@pytest.mark.parametrize(("plugin", "count"), [("java", 1), ("acme.conventions", 0)])
def test_a_dependency_that_a_plugin_may_supply_is_not_removed(plugin, count):
    script = (
        f"plugins {{\n id '{plugin}'\n}}\n"
        "dependencies {\n implementation 'io.quarkiverse.mcp:quarkus-mcp-server-stdio:1.0'\n}\n"
    )
    source = "import io.quarkiverse.mcp.server.*;\nclass A { @Tool String go() { return null; } }"
    tree = Tree.of({"build.gradle": script, "src/main/java/A.java": source})
    assert len(mutants_of(tree, "dependency-removed")) == count
