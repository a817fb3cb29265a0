"""How a path reaches the call that opens it."""

import pytest

from tests.languages.java.flow.support import spring, verdict

HOME = '"/home/lea/a"'
BOUND = "@org.springframework.boot.context.properties.ConfigurationProperties"
MAPPING = '@io.smallrye.config.ConfigMapping(prefix = "app") interface Conf { %s String dataFile(); } Conf c;'


def opening(path, members="", **resources):
    tool = f"{members} @McpTool void t(String name) {{ Files.lines(Path.of({path})); }}"
    return verdict("absolute-data-path", spring(tool, **resources))


@pytest.mark.parametrize(
    ("path", "members"),
    [
        (f'System.getProperty("a", {HOME})', ""),
        (f'System.getenv().getOrDefault("A", {HOME})', ""),
        (f'Optional.ofNullable(System.getenv("A")).orElse({HOME})', ""),
        ('String.format("/home/lea/%s", name)', ""),
        ('"/home/lea/%s".formatted(name)', ""),
        ('"/home", "lea", name', ""),
        ("file()", f"String file() {{ return {HOME}; }}"),
        ("file()", f"String file() {{ String p = {HOME}; if (other) p = null; return p; }}"),
        (
            "file()",
            f'List<String> all = List.of("a", {HOME}); String file() {{ for (var p : all) return p; }}',
        ),
        ("file()", f'String[] all = {{"a", {HOME}}}; String file() {{ for (var p : all) return p; }}'),
        ("p", f"String p; Mcp() {{ this.p = {HOME}; }}"),
        ("p", f"String p; Mcp() {{ this({HOME}); }} Mcp(String given) {{ p = given; }}"),
        (f"new Conf({HOME}).file()", "record Conf(String file) {}"),
        ("c.getFile()", f"@lombok.Data static class Conf {{ String file = {HOME}; }} Conf c;"),
        ("c.dataFile()", MAPPING % f"@io.smallrye.config.WithDefault({HOME})"),
    ],
)
def test_a_home_path_is_followed(path, members):
    assert opening(path, members) == "fail"


@pytest.mark.parametrize(
    ("path", "members"),
    [
        (f'System.getProperty("user.dir"), {HOME}', ""),
        (f"System.getProperty({HOME})", ""),
        ("file()", f'String file() {{ String p = {HOME}; p = "a"; return p; }}'),
        ("file()", f'String file() {{ run(() -> {{ return {HOME}; }}); return "a"; }}'),
        ("name", f"Mcp() {{ put(null, {HOME}); }} void put(Path p, String s) {{ Files.writeString(p, s); }}"),
        ("name", f"static class Trial {{ static void main() {{ Files.lines(Path.of({HOME})); }} }}"),
        ("name", f"Mcp() {{ getClass().getResourceAsStream({HOME}); }}"),
        (f"Path.of({HOME}).relativize(other).toString()", ""),
        ("a", "String a = b; String b = a;"),
    ],
)
def test_a_home_path_that_is_not_opened(path, members):
    assert opening(path, members) == "pass"


@pytest.mark.parametrize(
    ("path", "members"),
    [
        ("p", '@Value("${app.data-file}") String p;'),
        ("p.get()", '@ConfigProperty(name = "app.data-file") Optional<String> p;'),
        ("c.dataFile()", f'{BOUND}("app") record Conf(String dataFile) {{}} Conf c;'),
        ("c.dataFile()", MAPPING % ""),
        ('env.getProperty("app.data-file")', "org.springframework.core.env.Environment env;"),
    ],
)
@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"application_properties": r"app.data-file=C:\\Users\\lea\\a"}, "fail"),
        ({"application_yml": "app:\n  data-file: ${DATA:/home/lea/a}"}, "fail"),
        ({"application_properties": "app.data-file=a\n%dev.app.data-file=/home/lea/a"}, "pass"),
        ({"application_properties": "app.data-file=/home/lea/a\n%prod.app.data-file=a"}, "pass"),
        (
            {"application_yml": "---\nspring.config.activate.on-profile: dev\napp.data-file: /home/lea/a"},
            "pass",
        ),
        ({"application_properties": "other=/home/lea/a\napp.data-file=${app.data-file}"}, "pass"),
    ],
)
def test_a_path_in_the_settings(path, members, files, expected):
    assert opening(path, members, **files) == expected


@pytest.mark.parametrize(("url", "expected"), [("h2:file:/home/lea/db", "fail"), ("h2:./db", "pass")])
def test_the_data_source(url, expected):
    assert opening("name", application_properties=f"spring.datasource.url=jdbc:{url}") == expected


@pytest.mark.parametrize(("scheme", "expected"), [("file:", "fail"), ("classpath:", "pass"), ("", "pass")])
def test_a_spring_resource(scheme, expected):
    field = f'@Value("{scheme}/home/lea/a") org.springframework.core.io.Resource r;'
    assert opening("name", field + " Mcp() { r.getInputStream(); }") == expected


def test_a_class_that_only_the_container_calls():
    start = f"@jakarta.annotation.PostConstruct void go() {{ Files.lines(Path.of({HOME})); }}"
    assert opening("name", f"@Service static class Seed {{ {start} }}") == "fail"
    assert opening("name", f'@Service @Profile("dev") static class Seed {{ {start} }}') == "pass"
