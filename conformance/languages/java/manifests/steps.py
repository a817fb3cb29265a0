"""What a module's build does beside declaring dependencies: what it compiles, generates and indexes."""

import posixpath
import re
from functools import cached_property

from conformance.languages.java.manifests.maven import Pom
from conformance.languages.java.manifests.modules import Build, Module
from conformance.languages.java.manifests.releases import latest_release
from conformance.source import disk
from conformance.source.files import SourceFile
from conformance.source.tree import Tree

_PLAIN_PLUGIN = re.compile(
    r"maven-(?!antrun|dependency)[\w-]+|(?:quarkus|spring-boot|jandex|jacoco|native|jib|spotless)-maven-plugin"
    r"|java|java-library|application|jacoco|idea|eclipse|maven-publish|io\.quarkus|org\.springframework\.boot"
    r"|io\.spring\.dependency-management|[\w.]+\.shadow"
)
_GENERATORS = (
    r"(?i)(?<!configuration-)(?<!annotation)processor|\bapt\b|codegen|generat(?:or|ed-)|mapstruct|immutables"
    r"|auto-?value|dagger|modelgen|querydsl|record-?builder|grpc|protobuf|avro|cxf|avaje|micronaut|helidon"
    r"|systemPath|fileTree|files\(|includeBuild"
)
_UNUSUAL = r"<sourceDirectory>|srcDir|clude[^\n]*\.java|manifold|aspectj-maven|io\.freefair\.aspectj"


class BuildSteps:
    def __init__(self, tree: Tree, build: Build, module: Module) -> None:
        self._tree = tree
        self._build = build
        self._module = module
        self._pom = build.reactor.poms.get(module.folder)

    @cached_property
    def _manifests(self) -> list[SourceFile]:
        if self._pom:
            return [each.file for each in self._build.reactor.lineage(self._pom)]
        return [] if self._module.script else self._build.gradle.scripts(self._module.folder)

    def _mentions(self, pattern: str) -> bool:
        return any(re.search(pattern, file.text) for file in self._manifests)

    def _plugins(self, pom: Pom | None) -> list[str]:
        if pom is None:
            return self._build.gradle.plugins(self._module.folder)
        return [
            plugin.value("artifactId")
            for each in self._build.reactor.lineage(pom)
            for path in ("build", "profiles/profile/build")
            for plugin in each.project.all(f"{path}/plugins/plugin")
        ]

    def _outside_parent(self, pom: Pom) -> str:
        eldest = self._build.reactor.lineage(pom)[-1]
        return "?" if eldest.problem else eldest.project.value("parent/artifactId")

    def _in_module(self, path: str) -> str:
        return posixpath.join(self._module.folder, path)

    @cached_property
    def _compiles_as_usual(self) -> bool:
        return bool(self._manifests) and not self._mentions(_UNUSUAL)

    def compiles(self, file: SourceFile) -> bool:
        return self._compiles_as_usual and file.name.startswith(self._in_module("src/main/java/"))

    @cached_property
    def release(self) -> int | None:
        return latest_release(self._manifests)

    def may_supply(self, name: str) -> bool:
        if not self.is_closed:
            return True
        root = self._tree.root
        on_disk = disk.glob(root, f"**/{name}.java") if root else ()
        return any(each not in self._tree.files for each in on_disk)

    @cached_property
    def is_closed(self) -> bool:
        """Nothing is generated, written in another language, or taken from a module that is not at hand."""
        if not self._compiles_as_usual or self._mentions(_GENERATORS) or self._tree.unread:
            return False
        if not all(map(_PLAIN_PLUGIN.fullmatch, self._plugins(self._pom))):
            return False
        folders = disk.glob(self._tree.root / self._in_module("src/main"), "*/") if self._tree.root else ()
        if any(each not in ("java", "resources", "docker", "webapp") for each in folders):
            return False
        if self._pom is None:
            return not self._mentions(r"project\s*\(|projects\.")
        reactor = self._build.reactor
        at_hand = {each.coordinates for each in reactor.modules_used(self._pom)}
        maker = _maker(self._pom.coordinates)
        return self._outside_parent(self._pom) in ("", "spring-boot-starter-parent") and not any(
            name not in at_hand and _maker(name) == maker for name in reactor.dependency_names(self._pom)
        )

    @cached_property
    def drops_parameter_names(self) -> bool:
        """Spring Boot's parent and its Gradle plug-in pass `-parameters`; its Maven plug-in does not."""
        if not self._manifests or self._mentions("parameters"):
            return False
        if self._pom is None:
            plugins = set(self._plugins(None))
            is_known = bool(plugins) and all(map(_PLAIN_PLUGIN.fullmatch, plugins))
            return is_known and not plugins & {"org.springframework.boot", "io.quarkus"}
        folders = (posixpath.dirname(file.name) for file in self._manifests)
        options = (self._tree.find(posixpath.join(each, ".mvn/maven.config")) for each in folders)
        return not self._outside_parent(self._pom) and not any(
            it and "parameters" in it.text for it in options
        )

    @cached_property
    def is_unindexed(self) -> bool:
        reactor, pom = self._build.reactor, self._pom
        if pom is None or self._outside_parent(pom) or self._mentions("jandex|quarkus-extension"):
            return False
        marks = (self._in_module(f"src/main/resources/META-INF/{it}") for it in ("beans.xml", "jandex.idx"))
        if "quarkus-maven-plugin" in self._plugins(pom) or any(map(self._tree.find, marks)):
            return False
        if any(
            "index-dependency" in it.text for it in self._tree.ending(".properties", ".yaml", ".yml", ".xml")
        ):
            return False
        return any(
            "quarkus-maven-plugin" in self._plugins(each) and pom in reactor.modules_used(each)
            for each in reactor.poms.values()
        )


def _maker(coordinates: str) -> list[str]:
    return coordinates.partition(":")[0].split(".")[:2]
