from conformance.languages.java.reader import read_java
from tests.languages.java.support import arguments_of, module_of, only_server

EXTENSION = "io.quarkiverse.mcp:quarkus-mcp-server-stdio"
TOOLS = """
import dev.langchain4j.agent.tool.*;
class Maths { @Tool({"Adds.", "Exactly."}) int add(
    @P("first") int a, @P(value = "other", required = false) int b) {} }
class Local { @Tool int local(@ToolMemoryId String user) {} }
"""


def test_the_quarkus_extension_serves_them_by_its_own_rules():
    server = only_server(module_of(TOOLS, EXTENSION))
    add, local = server.tools
    assert (server.framework, add.description, local.name) == ("quarkus", "Adds.Exactly.", "local")
    assert arguments_of(add) == [("first", None, True), ("other", None, False)]


def test_the_extension_can_be_told_not_to():
    setting = "quarkus.mcp.server.support-langchain4j-annotations=false"
    assert only_server(module_of(TOOLS, EXTENSION, properties=setting)).tools == ()


def test_a_client_is_no_server():
    assert read_java(module_of(TOOLS, "io.quarkiverse.langchain4j:quarkus-langchain4j-mcp")).servers == ()


def test_the_community_server_serves_the_objects_it_is_given():
    code = f"""import dev.langchain4j.community.mcp.server.McpServer; import java.util.List; {TOOLS}
        class App {{ void main() {{ new McpServer(List.of(new Maths()), null); }} }}"""
    server = only_server(module_of(code, "dev.langchain4j:langchain4j-community-mcp-server"))
    (add,) = server.tools
    assert (server.framework, add.presence, add.description) == ("langchain4j", "served", "Adds.\nExactly.")
    assert arguments_of(add) == [("a", "first", True), ("b", "other", False)]
