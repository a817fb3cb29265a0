import pytest

from conformance.languages.java.reader import read_java
from conformance.source.tree import Tree

POM = """<project><artifactId>main</artifactId><dependencies><dependency><groupId>io.quarkiverse.mcp</groupId>
<artifactId>quarkus-mcp-server-http</artifactId><version>%s</version></dependency></dependencies></project>"""
A, B, C = (f'@McpServer("{name}")' for name in "abc")


def read(on_class, on_method, version="1.11.0", switch=None, package="io.quarkiverse.mcp.server"):
    """The tool's presence on each server, and what the build refuses."""
    code = f"""import {package}.*; {on_class} class Mcp {{
        {on_method} @io.quarkiverse.mcp.server.Tool String ping() {{ return "pong"; }} }}"""
    setting = f"quarkus.mcp.server.support-multi-server-bindings={switch}" if switch else ""
    files = {"src/main/java/Mcp.java": code, "src/main/resources/application.properties": setting}
    servers = read_java(Tree.of({"pom.xml": POM % version, **files})).servers
    return {each.name: each.tools[0].presence for each in servers}, [it.cause for it in servers[0].failures]


@pytest.mark.parametrize("package", ["io.quarkiverse.mcp.server", "org.mcpjava.server"])
@pytest.mark.parametrize(
    ("on_class", "on_method", "options", "servers", "refused"),
    [
        ("", A, {}, "a", False),
        (A, "", {}, "a", False),
        (A, A, {}, "a", False),
        ("", f"{A} @McpServer(McpServer.DEFAULT)", {}, "a main", False),
        ("", f"@McpServer.McpServers({{{A}, {B}}})", {}, "a b", False),
        (A, B + C, {}, "a b c", False),
        (A, B, {"switch": "true"}, "a b", False),
        (A, B, {"switch": "false"}, "b", False),
        (A, B, {"version": "1.10.7"}, "b", False),
        (A, B, {"version": "${elsewhere}"}, "b", False),
        (A, B, {}, "b", True),
        (A, "@McpServer(org.other.Names.A)", {}, "org.other.Names.A", False),
        ("", A + B, {"switch": "false"}, "a b", True),
    ],
)
def test_bindings(package, on_class, on_method, options, servers, refused):
    assert read(on_class, on_method, package=package, **options) == (
        dict.fromkeys(servers.split(), "served"),
        ["server-bindings"] * refused,
    )


def test_a_binding_with_no_value_is_to_the_default_server():
    assert read("", f"@McpServer {A}", package="org.mcpjava.server")[0].keys() == {"main", "a"}


def test_a_switch_from_the_environment_may_add_the_classs_server():
    assert read(A, B, switch="${MERGE}") == ({"a": "conditional", "b": "served"}, [])
