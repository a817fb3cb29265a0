from conformance.languages.java.reader import read_java
from conformance.model.facts import Unknown
from tests.languages.java.support import arguments_of, module_of, only_server


def project(code):
    dependency = "io.helidon.extensions.mcp:helidon4-extensions-mcp-server"
    return module_of(f"import io.helidon.extensions.mcp.server.*; {code}", dependency)


def test_annotated_server():
    server = only_server(
        project("""@Mcp.Server("weather") class A {
        @Mcp.Tool("Forecasts") @Mcp.Name("get_forecast")
        String get(@Mcp.Required @Mcp.Description("Where") String town, int days, McpFeatures features) {}
        @Mcp.Resource(uri = "w://{town}", mediaType = "text/csv", description = "Past")
        String past(String town) {} }""")
    )
    (tool,), (resource,) = server.tools, server.resources
    assert (server.name, tool.name, tool.description) == ("weather", "get_forecast", "Forecasts")
    assert arguments_of(tool) == [("town", "Where", True), ("days", None, False)]
    assert (resource.is_template, resource.mime_type, resource.description) == (True, "text/csv", "Past")


def test_each_class_is_a_server():
    code = " ".join(f'@Mcp.Server class {name} {{ @Mcp.Tool("x") String find() {{}} }}' for name in "AB")
    assert [server.name for server in read_java(project(code)).servers] == ["A", "B"]


def test_what_a_builder_adds_is_unknown_rather_than_dropped():
    (tool,) = only_server(
        project("class A { void main() { McpServerFeature.builder().addTool(new B()); } }")
    ).tools
    assert isinstance(tool.name, Unknown)
    assert tool.handler is None
