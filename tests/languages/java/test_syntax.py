import pytest

from conformance.languages.java.reader import read_java
from conformance.languages.java.syntax import parsing as syntax
from conformance.source.tree import Tree
from tests.languages.java.support import HEADER, only_server, server_of, tree_of

TOOL = '@Tool(description = "Says hello") String hello() { return "é"; }\n'
WHOLE = f"{HEADER}class Mcp {{\n{TOOL}}}\n"


@pytest.mark.parametrize(
    "member",
    [
        "void f(Object o) { if (o instanceof R.Ok(R.Text(var a), final int b)) {} }",
        "void f(Object o) { switch (o) { case final String s -> {} case A _, B _ -> {} default -> {} } }",
        "void f(Object o) { switch (o) { case R.A(var _), R.B(int _) -> {} default -> {} } }",
        "Mcp(int a) { if (a < 0) { throw new Error(); } this(); }",
        "Mcp() { int a = 1; super(); }",
        "void f(String @Deprecated ... rest) {}",
        r"int caf\u00e9 = 1, thé = 2;",
    ],
)
def test_valid_java_that_the_grammar_refuses(member):
    assert [tool.name for tool in server_of(member + TOOL).tools] == ["hello"]


def test_script_line_and_module_import():
    text = "#!/usr/bin/env jbang\n" + WHOLE.replace("class", "import module java.base;\nclass")
    assert only_server(Tree.of({"Mcp.java": text})).problems == ()


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (f"Here it's:\n```java\n{WHOLE}```\nEnjoy!", "fence"),
        (WHOLE[:-2] + 'String more() { return find("a', "truncated"),
        (WHOLE[:-2], "truncated"),
        (WHOLE.replace('"é";', '"é"'), "syntax"),
        (WHOLE.replace(TOOL, f"<<<<<<< HEAD\n{TOOL}=======\n{TOOL}>>>>>>> theirs\n"), "merge-markers"),
    ],
)
def test_a_broken_file_keeps_its_declarations(text, kind):
    server = only_server(Tree.of({"Mcp.java": text}))
    assert [problem.kind for problem in server.problems] == [kind]
    assert [(tool.name, tool.description) for tool in server.tools] == [("hello", "Says hello")]


def test_every_cut_and_every_lost_character_is_survived():
    text = WHOLE.replace('"é"', "new A<B>(x -> (C) y[0], D::e).f(g instanceof H h ? 1 + 2 : I.class)")
    for cut in range(text.index("class") + 1, len(text) - 1):
        reading = read_java(Tree.of({"Mcp.java": text[:cut]}))
        assert reading.stray_problems or reading.servers[0].problems
        read_java(Tree.of({"Mcp.java": text[:cut] + text[cut + 1 :]}))


def test_problems_of_a_module_with_no_server_are_stray():
    reading = read_java(
        Tree.of({"A.java": "class A { int a = " + "a<" * 30_000, "B.java": "class B { int }"})
    )
    assert reading.servers == ()
    assert [problem.kind for problem in reading.stray_problems] == ["limit", "syntax"]


def test_columns_count_characters():
    tree = tree_of('/* 😀é */ @Tool(name = "né") String t() { return ""; }')
    assert tree.at("Mcp.java").excerpt(only_server(tree).tools[0].location) == '"né"'


def test_unchanged_files_are_not_parsed_again(monkeypatch):
    tree = tree_of(TOOL, Other="class Other {}")
    edit = only_server(tree).tools[0].name_slot.write('"other"')
    parsed, parse_text = [], syntax.parse_text
    monkeypatch.setattr(syntax, "parse_text", lambda *texts: parsed.append(texts) or parse_text(*texts))
    read_java(tree.edited([edit]))
    assert len(parsed) == 1
