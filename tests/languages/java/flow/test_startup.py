"""What runs before the first request, and what the frameworks refuse then."""

import pytest

from tests.languages.java.flow.support import AT_START, IO, PRINT, READ, RUN, SERVE, sdk, spring, verdict
from tests.languages.java.frameworks.spring_projects import PROVIDER, presences, project
from tests.languages.java.support import server_of


@pytest.mark.parametrize(
    ("members", "expected"),
    [
        (f"@Service static class S {{ @jakarta.annotation.PostConstruct void go() {{ {PRINT} }} }}", "fail"),
        (f"@Service static class S {{ S() {{ {PRINT} }} }}", "fail"),
        (f"@Configuration static class S {{ @Bean Object b() {{ {PRINT} }} }}", "fail"),
        (f'@Service @Profile("dev") static class S {{ S() {{ {PRINT} }} }}', "pass"),
        (f"static class Unused {{ Unused() {{ {PRINT} }} }}", "pass"),
        (f'public static void main(String[] a) {{ {RUN} log.info("up"); }}', "fail"),
        ("Mcp(Exception e) { e.printStackTrace(System.out); }", "fail"),
        ('static final java.io.PrintStream OUT = System.out; Mcp() { OUT.print("a"); }', "fail"),
        (
            f"class R implements org.springframework.boot.CommandLineRunner {{ void run() {{ {PRINT} }} }}",
            "pass",
        ),
        ("Mcp(Exception e) { e.printStackTrace(); }", "pass"),
    ],
)
def test_printing_while_spring_starts(members, expected):
    tool = f"{members} @McpTool void t() {{}}"
    server = spring(tool, "@Slf4j", application_properties="spring.ai.mcp.server.stdio=true")
    assert verdict("stdout-on-stdio", server) == expected


@pytest.mark.parametrize(
    ("main", "members", "expected"),
    [
        ("start();", f"static void start() {{ {SERVE} {PRINT} }}", "fail"),
        (f"new Store(); {SERVE}", f"static class Store {{ static {{ {PRINT} }} }}", "fail"),
        (f"if (args.length > 0) help(); {SERVE}", f"static void help() {{ {PRINT} }}", "pass"),
        (f"parse(args); {SERVE}", f"static void parse(String[] a) {{ if (a == null) {PRINT} }}", "pass"),
    ],
)
def test_printing_on_the_way_from_main(main, members, expected):
    assert verdict("stdout-on-stdio", sdk(main, members)) == expected


def test_the_code_that_registers_a_tool_belongs_to_its_adapter():
    assert verdict("adapter-data-access", sdk(f"var rows = {READ}; {SERVE}")) == "fail"
    tools = f"static class Tools {{ static void add() {{ var rows = {READ}; {SERVE} }} }}"
    assert verdict("adapter-data-access", sdk("Tools.add();", tools)) == "fail"
    assert verdict("adapter-data-access", sdk(SERVE, f"void unused() {{ {READ}; }}")) == "pass"


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        (AT_START + " { %s }", "served"),
        (AT_START + " { run(() -> { return 1; }); %s }", "served"),
        (AT_START + " { if (on) %s }", "conditional"),
        (AT_START + " { if (off) return; %s }", "conditional"),
        ("void later() { %s }", "conditional"),
    ],
)
def test_a_manager_at_start_up(method, expected):
    (tool,) = server_of("ToolManager m; " + method % 'm.newTool("a").register();', IO).tools
    assert tool.presence == expected


@pytest.mark.parametrize(
    ("head", "expected"), [("int", "served"), ("private int", "off"), ("static int", "off"), ("void", "off")]
)
def test_methods_that_quarkus_refuses(head, expected):
    assert server_of(f"@Tool {head} t() {{}}").tools[0].presence == expected


@pytest.mark.parametrize(("held", "expected"), [("String", "pass"), ("Long", "fail"), ("int", "fail")])
def test_a_variable_takes_a_string(held, expected):
    quarkus = server_of(f'@ResourceTemplate(uriTemplate = "a://{{id}}") String t({held} id) {{}}')
    other = spring(f'@McpResource(uri = "a://{{id}}") String t({held} id) {{}}')
    assert verdict("template-parameters", quarkus) == verdict("template-parameters", other) == expected


@pytest.mark.parametrize(
    "wiring", [("Tools t", "new Object[] {t}"), ("java.util.List<Tools> all", "all.toArray()")]
)
def test_tools_handed_over_in_an_array(wiring):
    code = "@Service class Tools { @Tool void find() {} }" + PROVIDER % wiring
    assert presences(project(code)) == {"find": "served"}
