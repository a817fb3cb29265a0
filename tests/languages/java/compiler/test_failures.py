import pytest

from conformance.source.tree import Tree
from tests.languages.java.support import only_server

POM = """<project><groupId>org.demo</groupId><artifactId>demo</artifactId><dependencies><dependency>
<groupId>io.quarkiverse.mcp</groupId><artifactId>quarkus-mcp-server-stdio</artifactId></dependency>
</dependencies>%s</project>"""
GENERATOR = "<build><plugins><plugin><artifactId>jooq-maven</artifactId></plugin></plugins></build>"
STORE = "class Store { String find(String key) { return key; } }"


def failures(members, imports="", store=STORE, build=""):
    code = f"""package demo; import io.quarkiverse.mcp.server.Tool; {imports}
        class Mcp {{ Store store; @Tool String ping() {{ return "pong"; }} {members} }}"""
    files = {"src/main/java/Mcp.java": code, "src/main/java/Store.java": f"package demo; {store}"}
    server = only_server(Tree.of({"pom.xml": POM % build, **files}))
    assert server.problems == ()
    return [(each.cause, each.name or each.owner) for each in server.failures]


@pytest.mark.parametrize(
    ("members", "cause", "name"),
    [
        ('void a() { store.fnd("x"); }', "missing-member", "fnd"),
        ("void a() { helper(); }", "missing-member", "helper"),
        ("Runnable r = store::lost;", "missing-member", "lost"),
        ("void a() { this.store.find(); }", "arguments", "(key)"),
        ("Object o = new Store(1);", "arguments", "()"),
        ("int a(int count) { return cuont + 1; }", "unbound-name", "cuont"),
        ("List<String> all;", "unbound-name", "List"),
        ("@Prompt String a() { return null; }", "unbound-name", "Prompt"),
        ('@Tool(descripton = "x") String a() { return ""; }', "keyword", "descripton"),
        ('@io.quarkiverse.mcp.server.Resource String a() { return ""; }', "no-attribute", "uri"),
        ("int a(boolean b) { if (b) { return 1; } }", "no-return", "a"),
        ("final int size;", "never-set", "size"),
        ('@Tool private String a() { return ""; }', "modifier", "private"),
        ("@Tool void a() { ping(); }", "void-handler", "a"),
        ('@Tool(name = "ping") String a() { return ""; }', "duplicate", "ping"),
        ('@io.quarkiverse.mcp.server.Prompt String a(int n) { return ""; }', "prompt-argument", "n"),
        ("@jakarta.inject.Inject Store other;", "no-bean", "Store"),
    ],
)
def test_what_the_build_refuses(members, cause, name):
    assert failures(members) == [(cause, name)]


@pytest.mark.parametrize(
    ("imported", "expected"),
    [
        ("java.util.Lisst", [("sdk-name", "Lisst")]),
        ("java.utl.List", [("unsupplied-module", "java.utl")]),
        ("demo.Lost", [("missing-member", "Lost")]),
        ("java.util.SequencedMap", []),
        ("javax.sql.Array", []),
        ("com.acme.Anything", []),
    ],
)
def test_imports(imported, expected):
    assert failures("", f"import {imported};") == expected


@pytest.mark.parametrize(
    "members",
    [
        "Object o = new java.util.ArrayList<String>() {{ add(String.valueOf(modCount)); }};",
        "<T extends Store & Runnable> void a(T it) { it.run(); }",
        "int a(Object o) { return o instanceof String s ? s.length() : 0; }",
        "int a(Object o) { return switch (o) { case String s -> s.length(); default -> 0; }; }",
        "record P(int x) {} int a(Object o) { return o instanceof P(int y) ? y : new P(1).x(); }",
        "enum E { A } int a(E e) { switch (e) { case A: return e.ordinal(); } return E.values().length; }",
        "void a(String... all) { for (String it : all) { try { a(it, it); } catch (Error e) { throw e; } } }",
        "java.util.function.BinaryOperator<String> f = (x, y) -> x + y;",
        "void a() { class Store { void own() {} } new Store().own(); }",
        "void a(String store) { store.length(); }",
        "int a() { while (true) { ping(); } }",
    ],
)
def test_valid_code_is_not_accused(members):
    assert failures(members) == []


@pytest.mark.parametrize("store", ["@lombok.Data class Store { int x; }", "class Store extends a.Base {}"])
def test_a_class_may_have_members_that_are_not_written(store):
    assert failures("void a() { store.getX(); }", store=store) == []


def test_a_type_may_be_generated_or_come_from_a_wildcard():
    assert (
        failures("Tables all;", build=GENERATOR) == failures("Tables all;", "import a.*; import b.*;") == []
    )


def test_a_public_class_needs_its_own_file():
    assert failures("", store=f"{STORE} public class Other {{}}") == [("file-name", "Store.java")]
