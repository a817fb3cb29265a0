import pytest

from conformance.languages.java.reader import read_java
from conformance.model.facts import Binding, Unknown
from conformance.source.tree import Tree
from tests.languages.java.support import HEADER, only_server, server_of, tree_of

BODY = '{ return ""; }'


@pytest.mark.parametrize(
    ("imports", "annotation", "served"),
    [
        ("import io.quarkiverse.mcp.server.Tool;", "@Tool", True),
        ("import io.quarkiverse.mcp.server.*; import org.other.*;", "@Tool", True),
        ("import org.mcpjava.server.tools.*;", "@Tool", True),
        ("", "@io.quarkiverse.mcp.server.Tool", True),
        ("", "@Tool", False),
        ("import io.quarkiverse.mcp.server.*; import org.other.Tool;", "@Tool", False),
        ("import io.quarkiverse.mcp.server.*; @interface Tool {}", "@Tool", False),
        ("import io.quarkiverse.mcp.server.*;", "@Tool.Annotations", False),
    ],
)
def test_annotations_resolve_through_imports(imports, annotation, served):
    reading = read_java(Tree.of({"A.java": f"{imports} class A {{ {annotation} String t() {BODY} }}"}))
    assert bool(reading.servers) == served


def test_arguments():
    (tool,) = server_of(
        f"""enum Size {{ S, L }} record Box(int width, List<Size> sizes) {{}}
        @Tool String t(McpLog log, String a, Optional<Long> b,
            @ToolArg(name = "see", defaultValue = "3") int c,
            @ToolArg(required = false, description = "Boxes") Box[] d, org.other.Thing e) {BODY}""",
        "import java.util.*;",
    ).tools
    sizes = {"type": "array", "items": {"type": "string", "enum": ["S", "L"]}}
    box = {"type": "object", "properties": {"sizes": sizes, "width": {"type": "integer"}}}
    assert [(each.name, each.description, each.required, each.schema) for each in tool.arguments] == [
        ("a", None, True, {"type": "string"}),
        ("b", None, False, {"type": "integer"}),
        ("see", None, False, {"type": "integer", "default": 3}),
        ("d", "Boxes", False, {"type": "array", "items": box}),
        ("e", None, True, Unknown("org.other.Thing")),
    ]


def test_names_hints_and_duplicates():
    first, second = server_of(
        f"""@Tool(name = Tool.ELEMENT_NAME, annotations = @Tool.Annotations(readOnlyHint = true))
        String a() {BODY}
        @Tool(name = "a") String b() {BODY}"""
    ).tools
    assert (first.name, first.named_after_handler, first.presence) == ("a", True, "served")
    assert (second.name, second.named_after_handler, second.presence) == ("a", False, "shadowed")
    assert (first.annotations["readOnlyHint"], first.annotations["idempotentHint"]) == (True, False)
    assert second.annotations == {}


def test_bindings():
    template, fixed = server_of(
        f"""@ResourceTemplate(uriTemplate = "x://{{a}}/{{b}}/{{+c}}")
        String t(@ResourceTemplateArg(name = "a") String first, String d, RequestUri uri) {BODY}
        @Resource(uri = "x://all") String r(String e) {BODY}"""
    ).resources
    assert template.binding == Binding(
        variables=("a", "b"),
        parameters=("a", "d"),
        unmatched_variables=("b",),
        unmatched_parameters=("d",),
        invalid_expressions=("{+c}",),
    )
    assert (template.is_template, fixed.is_template, fixed.binding.unmatched_parameters) == (
        True,
        False,
        ("e",),
    )


def test_named_servers():
    tree = tree_of(
        f"""@Tool String a() {BODY}
        @McpServer("admin") static class Admin {{
            @Tool String b() {BODY} @McpServer(McpServer.DEFAULT) @Tool String c() {BODY} }}"""
    )
    found = {server.name: [tool.name for tool in server.tools] for server in read_java(tree).servers}
    assert found == {"server": ["a", "c"], "admin": ["b"]}


def test_only_files_in_focus_declare():
    whole = tree_of(
        f"@Tool(name = B.N) String a() {BODY}",
        B=f'{HEADER}class B {{ static final String N = "n"; @Tool String b() {BODY} }}',
    )
    server = only_server(Tree(None, whole.files.values(), "Mcp.java"))
    assert ([tool.name for tool in server.tools], server.sources) == (["n"], ("Mcp.java",))


def test_a_module_with_only_the_dependency_is_an_empty_server():
    pom = """<project><artifactId>bare</artifactId><dependencies><dependency>
        <groupId>io.quarkiverse.mcp</groupId>
        <artifactId>quarkus-mcp-server-http</artifactId></dependency></dependencies></project>"""
    server = only_server(Tree.of({"pom.xml": pom, "src/main/java/A.java": "class A {}"}))
    assert (server.name, server.tools) == ("bare", ())


@pytest.mark.parametrize("field", ["name", "description"])
@pytest.mark.parametrize(
    "attributes",
    ["", "()", "( /* é */ )", '(title = "é" // why\n)', '(name = "a" + "b", description = """\n c""")'],
)
def test_primitive_slots(field, attributes):
    tree = tree_of(f"@Tool{attributes} String t() {BODY}")
    slot = getattr(only_server(tree).tools[0], f"{field}_slot")
    after = only_server(tree.edited([slot.write('"new"')]))
    assert (getattr(after.tools[0], field), after.problems) == ("new", ())
    assert getattr(after.tools[0], f"{field}_slot").form == "literal"


@pytest.mark.parametrize("kind", ["Tool", "Prompt"])
@pytest.mark.parametrize(
    "prefix", ["", "final", "@{}Arg", '@{}Arg(name = "a")', '@{}Arg(description = "old")']
)
def test_argument_slots(kind, prefix):
    def argument(tree):
        server = only_server(tree)
        assert server.problems == ()
        return (server.tools or server.prompts)[0].arguments[0]

    tree = tree_of(f"@{kind} String t({prefix.format(kind)} String a) {BODY}")
    assert argument(tree.edited([argument(tree).description_slot.write('"new"')])).description == "new"


def test_uri_slot():
    tree = tree_of(f'static final String U = "a://b"; @Resource(uri = U) String r() {BODY}')
    slot = only_server(tree).resources[0].uri_slot
    assert slot.form == "computed"
    assert only_server(tree.edited([slot.write('"c://d"')])).resources[0].uri == "c://d"


def test_registrations_through_managers():
    server = server_of(
        """ToolManager tools; ResourceTemplateManager templates; org.other.Shed shed;
        static final String name = "hidden by the parameter";
        void start(String name) {
            tools.newTool("add").setDescription("Adds").addArgument("a", "First", true, int.class).register();
            var later = tools.newTool(name);
            shed.newTool("axe").register();
            templates.newResourceTemplate("t").setUriTemplate("x://{id}").register();
        }"""
    )
    add, later = server.tools
    assert (add.name, add.description, add.presence) == ("add", "Adds", "conditional")
    assert [(each.name, each.description, each.required) for each in add.arguments] == [("a", "First", True)]
    assert all(isinstance(each, Unknown) for each in (later.name, later.description, later.arguments))
    assert server.resources[0].binding == Binding(variables=("id",), parameters=("id",), takes_any=True)
