"""Verdicts that rest on how Java's frameworks wire, configure and log."""

import pytest

from tests.languages.java.flow.support import AT_START, IO, READ, spring, verdict
from tests.languages.java.frameworks.spring_projects import PROVIDER, presences, project
from tests.languages.java.support import server_of


@pytest.mark.parametrize(
    ("members", "expected"),
    [
        (f"{AT_START} {{ c.add({READ}); }}", "pass"),
        (f"{AT_START} {{ fill({READ}); }} void fill(String s) {{ c.add(s); }}", "pass"),
        (f"void refresh() {{ c.add({READ}); }}", "unknown"),
        (f"{AT_START} {{ c.rows.add({READ}); }}", "unknown"),
        (f"{AT_START} {{ c.add(org.acme.Client.fetch()); }}", "unknown"),
        (f'{AT_START} {{ c.add("billing"); }}', "fail"),
        (f"{AT_START} {{ {READ}; }}", "fail"),
    ],
)
def test_a_unit_filled_by_another(members, expected):
    server = server_of(
        "Catalogue c; @Tool String t() { return c.first(); }",
        Catalogue=IO + "class Catalogue { List<String> rows; void add(String s) { rows.add(s); }"
        " String first() { return rows.get(0); } }",
        Loader=IO + f"class Loader {{ Catalogue c; {members} }}",
    )
    assert verdict("adapter-delegates", server) == expected


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ('Svc.find("name", "a").firstResult()', "fail"),
        ("Svc.listAll()", "fail"),
        ("Svc.findById(1L)", "fail"),
        ("new Svc().persist()", "fail"),
        ("Svc.all()", "pass"),
        ("repo.listAll()", "pass"),
    ],
)
def test_panache_queries_in_a_tool(call, expected):
    panache = "import io.quarkus.hibernate.orm.panache.*;"
    server = server_of(
        f"Repo repo; @Tool void t() {{ {call}; }}",
        Svc=panache + "class Svc extends PanacheEntity { static Object all() { return listAll(); } }",
        Repo=panache + "class Repo implements PanacheRepository<Svc> {}",
    )
    assert verdict("adapter-data-access", server) == expected


@pytest.mark.parametrize(
    ("mark", "other", "expected"),
    [
        ("", "", "off"),
        ("@RequiredArgsConstructor", "", "off"),
        ("@Service", "", "served"),
        ("", "class Beans { @Bean Tools tools() { return new Tools(); } }", "served"),
        (
            "@Builder",
            "class Beans { @Bean Object tools() { return Tools.builder().build(); } }",
            "conditional",
        ),
    ],
)
def test_injected_tools_must_be_a_bean(mark, other, expected):
    code = f"import lombok.*; import org.acme.*; {mark} class Tools {{ @Tool void find() {{}} }} {other}"
    assert presences(project(code + PROVIDER % ("Tools t", "t"))) == {"find": expected}


@pytest.mark.parametrize(
    "field",
    [
        '@Value("${data.file-path:/home/lea/a}") String p;',
        '@Value("${other:${data.file-path:/home/lea}}/a") String p;',
        '@ConfigProperty(name = "data.file-path", defaultValue = "/home/lea/a") String p;',
        'String p; Mcp(@Value("${data.file-path:/home/lea/a}") String p) { this.p = p; }',
    ],
)
@pytest.mark.parametrize(("setting", "expected"), [("", "fail"), ("data.filePath=a.csv", "pass")])
def test_a_home_path_as_a_default(field, setting, expected):
    server = spring(
        f"{field} @McpTool void t() {{ Files.lines(Path.of(p)); }}", application_properties=setting
    )
    assert verdict("absolute-data-path", server) == expected


CONSOLE = '<appender class="ch.qos.logback.core.ConsoleAppender">%s</appender>'


@pytest.mark.parametrize(
    ("level", "setting", "files", "expected"),
    [
        ("info", "", {}, "fail"),
        ("error", "logging.file.name=a.log", {}, "fail"),
        ("debug", "", {}, "pass"),
        ("debug", "logging.level.demo=DEBUG", {}, "unknown"),
        ("info", "logging.threshold.console=OFF", {}, "pass"),
        ("info", "logging.pattern.console=", {}, "pass"),
        ("info", "", {"application_yml": "logging:\n  pattern:\n    console:\n  file:\n    name: a"}, "pass"),
        ("info", "logging.level.root=OFF", {}, "pass"),
        ("info", "logging.level.root=WARN", {}, "unknown"),
        ("info", "logging.config=other.xml", {}, "unknown"),
        ("info", "", {"application-stdio_properties": "logging.pattern.console="}, "unknown"),
        ("info", "", {"logback_xml": CONSOLE % ""}, "unknown"),
        ("info", "", {"logback-spring_xml": CONSOLE % "<target>System.err</target>"}, "pass"),
    ],
)
@pytest.mark.parametrize("logger", ["log", 'org.slf4j.LoggerFactory.getLogger("a")'])
def test_spring_logs_to_standard_output(logger, level, setting, files, expected):
    properties = f"spring.ai.mcp.server.stdio=true\n{setting}"
    tool = f'@McpTool void t() {{ {logger}.{level}("a"); }}'
    server = spring(tool, "@Slf4j", application_properties=properties, **files)
    assert verdict("stdout-on-stdio", server) == expected
