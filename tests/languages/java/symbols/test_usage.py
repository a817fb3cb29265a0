"""Comments and strings that spell code are not code."""

import pytest

from conformance.languages.java.symbols.usage import builds, imports_module, uses_package
from conformance.languages.java.syntax.declarations import declarations
from conformance.source.tree import Tree
from tests.languages.java.frameworks.spring_projects import PROVIDER, TOOLS, presences, project

SPELT = (
    "new Plain(); Plain.class; Plain::new; Plain.make(); Plain make(); ImportResource includeFilters"
    " import module java.base; org.springframework.ai.chat.client.ChatClient ToolCallback"
)
NOT_CODE = [f"// {SPELT}\n", f"/** {SPELT} */", f'class Note {{ String text = "{SPELT}"; }}']


def files_of(code):
    return [declarations(each) for each in Tree.of({"A.java": code}).files.values()]


@pytest.mark.parametrize("made", ["new a.Plain<>()", "new /* one */ Plain()", "Plain.class", "Plain::new"])
def test_ways_to_build_a_class(made):
    assert builds(files_of(f"class A {{ Object a = {made}; }}"), "Plain")


@pytest.mark.parametrize(
    "code",
    ["import a.b.*;", "import a./* */b.C;", "class A { a.b.C c; }", "class A { Object c = a.b.C.make(); }"],
)
def test_ways_to_use_a_package(code):
    assert uses_package(files_of(code), "a.b")


@pytest.mark.parametrize("text", NOT_CODE)
def test_text_refers_to_nothing(text):
    files = files_of(text)
    assert not builds(files, "Plain")
    assert not uses_package(files, "org.springframework.ai.chat.client")
    assert not imports_module(files[0].source)


@pytest.mark.parametrize("text", ["", *NOT_CODE])
def test_text_does_not_change_what_spring_serves(text):
    plain = 'class Plain { @Tool String plain() { return ""; } }'
    code = TOOLS + plain + PROVIDER % ("Wired a, Plain b", "a, b") + text
    assert presences(project(code)) == {"find": "served", "local": "off", "plain": "off"}
