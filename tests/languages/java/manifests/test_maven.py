import re

import pytest

from conformance.languages.java.manifests.maven import Reactor, read_pom
from conformance.model.facts import Unknown
from conformance.model.spans import Edit
from conformance.source.tree import Tree


def pom(artifact, body=""):
    return f"<project><!-- é😀 --><groupId>g</groupId><artifactId>{artifact}</artifactId>{body}</project>"


def needs(artifact="mcp", more=""):
    dependency = f"<dependency><groupId>g</groupId><artifactId>{artifact}</artifactId>{more}</dependency>"
    return f"<dependencies>{dependency}</dependencies>"


def parent(artifact, group="g"):
    return f"<parent><groupId>{group}</groupId><artifactId>{artifact}</artifactId></parent>"


def declared_in(tree):
    reactor = Reactor(tree)
    return reactor.declared(reactor.poms["app"], re.compile("g:mcp"))


def declared(body, root="", library=""):
    files = {
        "app/pom.xml": pom("app", body),
        "pom.xml": pom("root", root),
        "lib/pom.xml": pom("lib", library),
    }
    return declared_in(Tree.of(files))


def test_inherited_with_the_properties_of_the_child():
    root = "<properties><a>mcp</a><v>1</v></properties>" + needs("${a}", "<version>${v}</version>")
    (found,) = declared(parent("root") + "<properties><v>2</v></properties>", root)
    assert (found.name, found.version, found.location.path) == ("g:mcp", "2", "pom.xml")


def test_through_a_sibling_module():
    assert len(declared(needs("lib"), library=needs())) == 1
    assert declared(needs("lib"), library=needs(more="<optional>true</optional>")) == ()


@pytest.mark.parametrize(
    "body",
    [
        f"<!-- {needs()} -->",
        f"<dependencyManagement>{needs()}</dependencyManagement>",
        f"<build><plugins><plugin>{needs()}</plugin></plugins></build>",
        needs(more="<scope>test</scope>"),
        parent("root") + needs(more="<scope>test</scope>"),
        parent("spring-boot-starter-parent", "org.springframework.boot"),
    ],
)
def test_what_does_not_declare(body):
    assert declared(body, root=needs()) == ()


@pytest.mark.parametrize(
    "body",
    [
        parent("company"),
        needs("${unset}"),
        "<properties><a>${a}${a}</a></properties>" + needs("${a}"),
        f"<profiles><profile><id>p</id>{needs()}</profile></profiles>",
    ],
)
def test_what_may_declare(body):
    assert isinstance(declared(body), Unknown)


def test_deleting_a_declaration_leaves_a_valid_pom():
    tree = Tree.of({"app/pom.xml": pom("app", needs())})
    after = tree.edited([Edit(declared_in(tree)[0].location, "")])
    assert after.files["app/pom.xml"].text == pom("app", "<dependencies></dependencies>")


@pytest.mark.parametrize(
    "text", ["", "<project><a></project>", "<html/>", '<!DOCTYPE p [<!ENTITY a "b">]><project>&a;</project>']
)
def test_broken_poms(text):
    tree = Tree.of({"app/pom.xml": text})
    assert read_pom(tree.files["app/pom.xml"]).problem.kind == "syntax"
    assert isinstance(declared_in(tree), Unknown)
