"""Reads Maven POMs: what a module depends on, through its parents and its sibling modules."""

import posixpath
import re
from collections.abc import Iterator
from xml.parsers import expat

from msgspec import Struct

from conformance.model.facts import Dependency, Problem, Unknown
from conformance.model.spans import Span
from conformance.source.files import SourceFile
from conformance.source.tree import Tree

# These manage versions and plugins, and give their children no MCP framework.
_PUBLIC_PARENTS = re.compile(
    r"org\.springframework\.boot:spring-boot-(?:starter-parent|dependencies)|io\.quarkiverse:quarkiverse-parent"
    r"|io\.quarkus(?:\.platform)?:quarkus-(?:[\w-]*bom|parent|build-parent)|io\.micronaut(?:\.platform)?:micronaut-parent"
    r"|io\.helidon\.applications:helidon-(?:se|mp)|org\.sonatype\.oss:oss-parent|org\.apache:apache"
    r"|org\.jboss:jboss-parent|io\.smallrye:smallrye-(?:build-)?parent|org\.eclipse\.ee4j:project"
)
_PROPERTY = re.compile(r"\$\{([^${}]+)\}")
_MAX_VALUE = 1000


class Element(Struct, eq=False):
    tag: str
    span: Span
    text: str = ""
    children: list["Element"] = []

    def all(self, path: str) -> list["Element"]:
        found = [self]
        for tag in path.split("/"):
            found = [child for each in found for child in each.children if child.tag == tag]
        return found

    def value(self, path: str, default: str = "") -> str:
        found = self.all(path)
        return found[0].text.strip() if found else default


class Pom(Struct, eq=False):
    file: SourceFile
    project: Element  # empty when there is a problem
    problem: Problem | None = None

    @property
    def artifact(self) -> str:
        return self.project.value("artifactId")

    @property
    def coordinates(self) -> str:
        return f"{self.project.value('groupId') or self.project.value('parent/groupId')}:{self.artifact}"


class _Refused(Exception):
    pass


def read_pom(file: SourceFile) -> Pom:
    top = Element("", Span(file.path))
    if file.problem:
        return Pom(file, top, file.problem)
    parser = expat.ParserCreate("utf-8")
    open_elements = [top]

    def here() -> Span:
        line, column = parser.CurrentLineNumber, parser.CurrentColumnNumber + 1
        return Span(file.path, line, column, line, column)

    def start(tag: str, _attributes: object) -> None:
        element = Element(tag.rpartition(":")[2], here())
        open_elements[-1].children.append(element)
        open_elements.append(element)

    def end(tag: str) -> None:
        element, offset = open_elements.pop(), file.offsets(here())[0]
        if file.text.startswith(f"</{tag}", offset):
            offset = file.text.index(">", offset) + 1
        element.span = file.span(file.offsets(element.span)[0], offset)

    def text(data: str) -> None:
        open_elements[-1].text += data

    def doctype(*_: object) -> None:
        raise _Refused

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = text, doctype
    try:
        parser.Parse(file.text.encode("utf-8", "replace"), True)
    except _Refused:
        detail, place = "a DOCTYPE is not accepted in a POM", here()
    except expat.ExpatError as error:
        detail, place = expat.ErrorString(error.code), here()
    else:
        project = top.children[0]
        if project.tag == "project":
            return Pom(file, project)
        detail, place = f"expected <project>, found <{project.tag}>", project.span.start
    return Pom(file, Element("", Span(file.path)), Problem("syntax", detail, place))


class Reactor:
    """The POMs of one tree."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        files = [file for file in tree.ending("pom.xml") if posixpath.basename(file.name) == "pom.xml"]
        self.poms = {posixpath.dirname(file.name): file.derived(read_pom) for file in files}
        self._by_coordinates: dict[str, list[Pom]] = {}
        self._listed: dict[tuple[Pom, bool], list[tuple[Dependency, str | None]]] = {}
        for pom in self.poms.values():
            self._by_coordinates.setdefault(pom.coordinates, []).append(pom)

    def lineage(self, pom: Pom) -> list[Pom]:
        """The POM, then the parents that can be seen."""
        found = [pom]
        while (parent := self._parent(found[-1])) and parent not in found:
            found.append(parent)
        return found

    def _parent(self, pom: Pom) -> Pom | None:
        if not pom.project.all("parent"):
            return None
        way = pom.project.value("parent/relativePath", "..")
        name = posixpath.join(
            posixpath.dirname(pom.file.name), way, *([] if way.endswith(".xml") else ["pom.xml"])
        )
        name = posixpath.normpath(name)
        if way and not name.startswith(("../", "/")) and (file := self._tree.find(name)):
            parent = file.derived(read_pom)
            # Maven 4 lets a child leave out the coordinates of a parent that it points to.
            if parent.problem or _parent_coordinates(pom) in (parent.coordinates, ":"):
                return parent
        return self._nearest(_parent_coordinates(pom), pom)

    def _nearest(self, coordinates: str, to: Pom) -> Pom | None:
        def shared(other: Pom) -> int:
            return len(posixpath.commonpath([other.file.name, to.file.name]))

        others = [each for each in self._by_coordinates.get(coordinates, ()) if each is not to]
        return max(others, key=shared, default=None)

    def modules_used(self, pom: Pom) -> list[Pom]:
        """The POM, then the modules of this tree that it depends on, however indirectly."""
        found = [pom]
        for each in found:
            for dependency, _ in self._dependencies(each, exported=each is not pom):
                if (module := self._nearest(dependency.name, each)) and module not in found:
                    found.append(module)
        return found

    def dependency_names(self, pom: Pom) -> list[str]:
        used = self.modules_used(pom)
        return [it.name for each in used for it, _ in self._dependencies(each, exported=each is not pom)]

    def declared(self, pom: Pom, wanted: re.Pattern[str]) -> tuple[Dependency, ...] | Unknown:
        """Every declaration that gives the module a wanted group:artifact; unknown if one may be hidden."""
        found: dict[Span, Dependency] = {}
        certain = False
        doubts = []
        for module in self.modules_used(pom):
            for dependency, profile in self._dependencies(module, exported=module is not pom):
                if wanted.fullmatch(dependency.name):
                    found.setdefault(dependency.location, dependency)
                    certain = certain or profile is None
                    doubts.append(f"<profile> {profile}")
                elif "${" in dependency.name:
                    doubts.append(dependency.name)
            eldest = self.lineage(module)[-1]
            if eldest.problem:
                doubts.append(eldest.file.path)
            elif eldest.project.all("parent") and not _PUBLIC_PARENTS.fullmatch(_parent_coordinates(eldest)):
                doubts.append(f"<parent> {_parent_coordinates(eldest)}")
        return tuple(found.values()) if certain or not doubts else Unknown(doubts[0])

    def _dependencies(self, pom: Pom, *, exported: bool) -> list[tuple[Dependency, str | None]]:
        """Each with the profile that it needs, if any. `exported`: only those that pass to dependants."""
        if (pom, exported) not in self._listed:
            self._listed[pom, exported] = list(self._read_dependencies(pom, exported=exported))
        return self._listed[pom, exported]

    def _read_dependencies(self, pom: Pom, *, exported: bool) -> Iterator[tuple[Dependency, str | None]]:
        lineage = self.lineage(pom)
        properties = _properties(lineage)
        managed = {
            _name(each, properties): each
            for ancestor in reversed(lineage)
            for each in ancestor.project.all("dependencyManagement/dependencies/dependency")
        }
        overridden = set()
        for section, profile in (each for ancestor in lineage for each in _sections(ancestor)):
            for element in section.all("dependencies/dependency"):
                name = _name(element, properties)
                defaults = managed.get(name, element)
                version, scope, optional = (
                    _expand(element.value(key) or defaults.value(key), properties)
                    for key in ("version", "scope", "optional")
                )
                if scope == "test":
                    if profile is None and not element.value("type") and not element.value("classifier"):
                        overridden.add(name)
                elif name not in overridden and not (
                    exported and (scope == "provided" or optional == "true")
                ):
                    yield Dependency(name=name, version=version, location=element.span), profile


def _parent_coordinates(pom: Pom) -> str:
    return f"{pom.project.value('parent/groupId')}:{pom.project.value('parent/artifactId')}"


def _sections(pom: Pom) -> Iterator[tuple[Element, str | None]]:
    yield pom.project, None
    for profile in pom.project.all("profiles/profile"):
        yield profile, None if profile.value("activation/activeByDefault") == "true" else profile.value("id")


def _properties(lineage: list[Pom]) -> dict[str, str]:
    properties = {
        each.tag: each.text.strip()
        for pom in reversed(lineage)
        for section, profile in _sections(pom)
        if profile is None
        for group in section.all("properties")
        for each in group.children
    }
    project = lineage[0].project
    for key in ("groupId", "artifactId", "version"):
        properties[f"project.parent.{key}"] = project.value(f"parent/{key}")
        properties[f"project.{key}"] = project.value(key) or project.value(f"parent/{key}")
    return properties


def _name(dependency: Element, properties: dict[str, str]) -> str:
    return _expand(f"{dependency.value('groupId')}:{dependency.value('artifactId')}", properties)


def _expand(text: str, properties: dict[str, str]) -> str:
    for _ in range(10):
        if "${" not in text or len(text) > _MAX_VALUE:
            break
        text = _PROPERTY.sub(lambda found: properties.get(found[1], found[0])[:_MAX_VALUE], text)
    return text
