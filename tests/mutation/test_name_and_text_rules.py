import pytest

from conformance.checking import check_sources, load_settings
from conformance.languages import open_tree, read
from conformance.mutation.plan import plan_mutants
from conformance.source.tree import Tree
from tests.mutation.support import OPERATORS
from tests.samples.locations import FASTMCP, QUARKUS, SPRING

DEFAULT = load_settings()
RULES = {"tool-name-portable", "tool-name-unique", "hidden-text", "identity-argument", "description-length"}
TOOL = '@{0}.tool(name="{1}", description="{2}")\ndef {0}_{1}() -> str: ...\n'


def mutants(tree, *names):
    return plan_mutants(tree, read(tree), DEFAULT, [OPERATORS[name] for name in names])


def served(*parts):
    return Tree.of({"server.py": 'from fastmcp import FastMCP\nmcp = FastMCP("m")\n' + "".join(parts)})


@pytest.mark.parametrize("sample", [FASTMCP, QUARKUS, SPRING], ids=lambda path: path.name)
def test_every_defect_fits_and_is_caught(sample):
    tree = open_tree(sample)
    framework = read(tree).servers[0].framework
    names = {
        name
        for name, operator in OPERATORS.items()
        if operator.rule in RULES and framework in (operator.frameworks or [framework])
    }
    planned = mutants(tree, *names)
    assert {mutant.operator.id for mutant in planned} == names
    for mutant in planned:
        findings = check_sources(mutant.apply(tree), DEFAULT).findings
        accused = {(found.rule, found.subject.key) for found in findings if found.status == "fail"}
        assert (mutant.operator.rule, mutant.subject.key) in accused, mutant.diff(tree)


def test_a_name_is_taken_only_from_behind_the_same_prefix():
    tree = served(
        'sub = FastMCP("s")\n',
        *(TOOL.format(server, name, "Text") for server, name in (("mcp", "a"), ("sub", "b"), ("sub", "c"))),
        'mcp.mount(sub, namespace="x")\n',
    )
    written = {mutant.label: mutant.edits[0].text for mutant in mutants(tree, "tool-name-taken")}
    assert written == {"a": '"x_b"', "x_b": '"c"', "x_c": '"b"'}
    assert mutants(served(TOOL.format("mcp", "a", "Text")), "tool-name-taken") == []


def test_a_harmless_change_never_makes_a_description_too_long():
    tree = served(TOOL.format("mcp", "a", "Some words. " * 170), TOOL.format("mcp", "b", "Some words. " * 9))
    assert [mutant.label for mutant in mutants(tree, "text-with-brackets")] == ["b"]


def test_java_escapes_of_an_emoji_and_of_a_tag_are_read_as_characters():
    source = """import io.quarkiverse.mcp.server.Tool;
    class A {
        @Tool(description = "Ask the team \\uD83D\\uDC69\\u200D\\uD83D\\uDCBB") String a() { return ""; }
        @Tool(description = "Ask the team \\uDB40\\uDC41") String b() { return ""; }
    }"""
    findings = check_sources(Tree.of({"A.java": source}), DEFAULT).findings
    assert [found.subject.label for found in findings if found.rule == "hidden-text"] == ["b"]


@pytest.mark.parametrize(("uri", "count"), [("shop://items/{code}", 1), ("/items/{code}", 0)])
def test_only_a_uri_with_a_scheme_gets_an_underscore_in_it(uri, count):
    handler = f'@mcp.resource("{uri}")\ndef item(code: str) -> str:\n    return code\n'
    tree = Tree.of({"server.py": f"from fastmcp import FastMCP\n\nmcp = FastMCP()\n\n\n{handler}"})
    assert len(plan_mutants(tree, read(tree), DEFAULT, [OPERATORS["uri-scheme-underscored"]])) == count
