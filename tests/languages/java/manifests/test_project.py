import pytest

from conformance.checking import check_sources, load_settings
from conformance.languages.java.manifests.modules import Build
from conformance.languages.java.manifests.project import ModuleProject
from conformance.model.facts import Unknown
from tests.languages.java.support import module_of

STARTER = "org.springframework.ai:spring-ai-starter-mcp-server"


def project(**settings):
    tree = module_of("class App {}", STARTER, **settings)
    build = Build(tree)
    (module,) = build.modules.values()
    return ModuleProject(tree, build, module)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"yml": "app: {mode: Fast}"}, "fast"),
        ({"yml": "version: @project.version@\napp:\n  mode: fast"}, "fast"),
        ({"yml": "note: |\n  app.mode: fast\n"}, "slow"),
        ({"yml": "other: ["}, "slow"),
        ({"yml": "app.mode: @mode@"}, Unknown("app.mode")),
        ({"properties": "app.mode=@mode@"}, Unknown("app.mode")),
        ({"yml": "app:\n  mode: fast\nother: ["}, Unknown("app.mode")),
        ({"yml": "'%dev':\n  app.mode: fast"}, Unknown("app.mode")),
        ({"yml": "spring.config.activate.on-profile: [a, b]\napp.mode: fast"}, Unknown("app.mode")),
    ],
)
def test_a_setting(settings, expected):
    assert project(**settings).setting("app.mode", "slow") == expected


def test_a_value_is_placed_on_its_line():
    found = project(yml="name: @project.name@\n---\napp:\n  data-file: 'a #b'\n")
    assert (found.text("app.dataFile"), found.place("app.data-file").line) == ("a #b", 4)


@pytest.mark.parametrize("text", ["app.file: @folder@/a", "app.file: a\n["])
def test_a_value_that_is_set_but_not_known(text):
    found = project(yml=text)
    assert (found.sets("app.file"), found.text("app.file")) == (True, None)


@pytest.mark.parametrize(
    ("yml", "expected"),
    [
        ("version: @project.version@\nspring.ai.mcp.server: {stdio: true}", "fail"),
        ("spring.ai.mcp.server.stdio: @stdio@", "unknown"),
        ("spring.ai.mcp.server.stdio: true\n[", "unknown"),
    ],
)
def test_a_transport_that_is_not_known_accuses_nobody(yml, expected):
    code = """import org.springaicommunity.mcp.annotation.McpTool;
        @org.springframework.stereotype.Service class App { @McpTool void t() { System.out.println(1); } }"""
    assert (
        check_sources(module_of(code, STARTER, yml=yml), load_settings()).rules["stdout-on-stdio"] == expected
    )
