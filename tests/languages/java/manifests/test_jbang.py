from conformance.languages.java.reader import read_java
from conformance.model.spans import Edit
from conformance.source.tree import Tree

DEPS = "//DEPS a:b:1 io.quarkiverse.mcp:quarkus-mcp-server-stdio:1.10.0\n"


def tools(name):
    return f"class {name.title()} {{ @io.quarkiverse.mcp.server.Tool String {name}() {{ return null; }} }}"


def test_each_script_is_a_server_with_its_own_sources_and_dependencies():
    first = f"{DEPS}//SOURCES lib/*.java\n{tools('one')}"
    tree = Tree.of(
        {"one.java": first, "lib/More.java": tools("more"), "two.java": f"//DEPS a:b:1\n{tools('two')}"}
    )
    one, two = read_java(tree).servers
    assert (one.name, [tool.name for tool in one.tools]) == ("one", ["one", "more"])
    assert (two.name, two.requirement.declared) == ("two", ())
    (dependency,) = one.requirement.declared
    assert tree.edited([Edit(dependency.location, "")]).files["one.java"].lines[0] == "//DEPS a:b:1 "
