"""Code that start-up did not reach, and that certainly nothing else does."""

import re
from functools import cached_property

from msgspec import Struct

from conformance.languages.typescript import SUFFIXES
from conformance.languages.typescript.listing.handlers import FUNCTIONS
from conformance.languages.typescript.listing.sites import Site, sites_in
from conformance.languages.typescript.manifests import Project
from conformance.languages.typescript.syntax.parsing import Node, span_of, text_of
from conformance.languages.typescript.syntax.searches import mentions, whole_word
from conformance.model.facts import Flaw
from conformance.source.files import SourceFile

# One that starts with a bare word, as in `driver-${platform}`, names a package and no file of the project.
_COMPUTED_IMPORT = re.compile(
    r"""\b(?:import|require)\(\s*(?!["'][^"']*["']\s*[),]|["'`][a-z][\w-]*(?:["'`]|\$\{))"""
    r"|import\.meta\.glob|require\.context"
)
_WHOLE_MODULE = re.compile(r"\b(?:import|export)\s*\*|\b(?:import|require)\(")
_EXPORTS = re.compile(r"\bexports?\b")
_DECORATOR = re.compile(r"(?m)^\s*@\w|__(?:esD|d)ecorate")
_COMPUTED_CALL = re.compile(r"\](?:\?\.|!)?\(|\b(?:this|as any\))\[|getOwnPropertyNames|Reflect\.")
_SUBPATH_PATTERN = re.compile(r'"[.#][^"]*\*[^"]*"\s*:')  # a key of `exports` or `imports`


class Orphan(Struct, frozen=True):
    flaw: Flaw
    enclosing: list[Node]  # the definitions round the site that never run, outermost first


class Orphans:
    def __init__(self, project: Project) -> None:
        self.project = project

    @cached_property
    def _texts(self) -> dict[SourceFile, str]:
        """Of the whole tree, since another package or a part out of focus may import from this one."""
        return {it: it.text for it in self.project.tree.ending(*SUFFIXES)}

    @cached_property
    def has_computed_import(self) -> bool:
        return any(mentions(it, _COMPUTED_IMPORT) for it in self.project.files)

    def of(self, file: SourceFile, site: Site) -> Orphan | None:
        is_public = file in self.project.entry_points
        has_wildcard = self.project.manifest is not None and _SUBPATH_PATTERN.search(
            self.project.manifest.text
        )
        if self.has_computed_import or has_wildcard or any(it.problem for it in self._texts):
            return None
        importers = self._importers(file)
        if not importers and not is_public:
            return Orphan(Flaw("not-imported", span_of(file, site.node), file.name), site.enclosing)
        for depth, definition in enumerate(site.enclosing):
            if definition.type == "method_definition" and (name := self._idle_method(file, definition)):
                return Orphan(Flaw("not-called", span_of(file, name), text_of(name)), site.enclosing[depth:])
            # An inner class runs its static code whenever the function round it does.
            if not (name := name_of(definition)) or (depth and definition.type not in FUNCTIONS):
                continue
            before = file.text.encode()[: name.start_byte].decode().rpartition("\n")[2]
            is_taken_whole = is_public or "default" in before or any(map(_WHOLE_MODULE.search, importers))
            if not ("export" in before and is_taken_whole) and self._uses(text_of(name)) < 2:
                return Orphan(Flaw("not-called", span_of(file, name), text_of(name)), site.enclosing[depth:])
        return None

    def _idle_method(self, file: SourceFile, method: Node) -> Node | None:
        """Its name, if it is a plain method of the class that builds the server, and nothing else has it."""
        name, owner = method.child_by_field_name("name"), method.parent and method.parent.parent
        if not (name and owner and owner.type == "class_declaration") or text_of(name) == "constructor":
            return None
        if not name.type.endswith("property_identifier") or self._uses(text_of(name)) > 1:
            return None
        builds = any(not it.method and owner in it.enclosing for it in file.derived(sites_in))
        # A base class, a decorator or a user of the package may call it.
        is_private = text_of(method).startswith(("private ", "#", "async #"))
        is_open = any(it.type == "class_heritage" for it in owner.children) or mentions(file, _EXPORTS)
        if not builds or mentions(file, _DECORATOR) or (is_open and not is_private):
            return None
        return None if any(mentions(it, _COMPUTED_CALL) for it in self.project.files) else name

    def _uses(self, name: str) -> int:
        word = re.compile(whole_word(name))
        return sum(len(word.findall(it)) for it in self._texts.values())

    def _importers(self, file: SourceFile) -> list[str]:
        """The texts that may name the file, or the folder of which it is the index."""
        *folders, stem = file.name.rpartition(".")[0].split("/")
        names = [re.escape(stem), *([r"\.", *map(re.escape, folders[-1:])] if stem == "index" else [])]
        specifier = re.compile(rf"""[/"'#@](?:{"|".join(names)})(?:\.[cm]?[jt]sx?|/)?["'`]""")
        imports = re.compile(r"\bfrom\b|\bimport\b|\brequire\b|Worker|URL")
        return [
            text
            for other, text in self._texts.items()
            if other is not file
            and (stem == "index" or stem in text)
            and _names_in_import(text, specifier, imports)
        ]


def _names_in_import(text: str, specifier: re.Pattern[str], imports: re.Pattern[str]) -> bool:
    return any(imports.search(text, max(it.start() - 200, 0), it.end()) for it in specifier.finditer(text))


def name_of(definition: Node) -> Node | None:
    """Of a function or class that is declared, or that is the value of a variable."""
    parent = definition.parent
    if parent and parent.type == "variable_declarator":
        return parent.child_by_field_name("name")
    return definition.child_by_field_name("name") if definition.type.endswith("declaration") else None
