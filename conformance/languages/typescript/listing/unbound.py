"""Names that nothing binds, at the top level of a module that start-up surely runs."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property

from conformance.languages.typescript import PACKAGE
from conformance.languages.typescript.documents import document, folders_above, table
from conformance.languages.typescript.listing.imports import surely_loaded
from conformance.languages.typescript.manifests import Project
from conformance.languages.typescript.modules import Resolver
from conformance.languages.typescript.syntax.evaluation import bindings, evaluated, occurrences
from conformance.languages.typescript.syntax.parsing import Node, parse, span_of, text_of
from conformance.languages.typescript.syntax.searches import mentions, whole_word
from conformance.languages.typescript.syntax.unbundling import unbundled
from conformance.model.facts import Failure
from conformance.source.files import SourceFile

# A name with a capital or an underscore may be a global of some runtime, or a bundler's constant.
_OWN_NAME = re.compile(r"[a-z][A-Za-z0-9]*|McpServer|ResourceTemplate|StdioServerTransport")
_GLOBALS = re.compile(
    r"process|console|global(?:This)?|require|module|exports|arguments|eval|fetch|crypto|performance|navigator"
    r"|self|window|document|location|caches|name|close|alert|confirm|prompt|postMessage|reportError|gc|await"
    r"|(?:local|session)Storage|(?:set|clear)(?:Timeout|Interval|Immediate)|queueMicrotask|structuredClone"
    r"|atob|btoa|(?:un)?escape|(?:en|de)codeURI(?:Component)?|parse(?:Int|Float)|is(?:NaN|Finite)"
    r"|(?:add|remove)EventListener|dispatchEvent|scheduler|undefined"
)
_COMMONJS = ("require", "__dirname", "__filename")
_MAY_ADD_ANY = re.compile(r"""runInThisContext|(?m:^(?:import |require\()["'](?!dotenv|\.))""")
_OWN_GLOBAL = re.compile(
    r"\b(?:const|let) global = (?!.*\b(?:this|window|self)\b)"
)  # a variable of that name
_WRAPPERS = ("parenthesized_expression", "as_expression", "non_null_expression")
_PLAIN_SCRIPT = re.compile(r"tsc(?: -[\w-]+)*|(?:node|tsx(?: watch)?) [\w./-]+|jest|vitest(?: run)?")


class UnboundNames:
    def __init__(
        self, resolver: Resolver, project: Project, home: SourceFile, declaring: set[SourceFile]
    ) -> None:
        """`home` builds the server, and the `declaring` files register what it surely serves."""
        self._resolver, self._project, self._home = resolver, project, home
        self._declaring = declaring.intersection(project.entry_points)  # another may be an optional import

    def failures(self, undeclared: Mapping[SourceFile, set[str]], *, is_stdio: bool) -> Iterator[Failure]:
        """`undeclared`: what the interpreter has read in each file, and found in no scope."""
        # A web framework may supply names that are not imported, but does not serve stdio or start at `main`.
        is_stdio |= "StdioServerTransport" in self._home.text
        for file in self._project.files:
            own = {it for it in undeclared.get(file, ()) if _OWN_NAME.fullmatch(it)}
            names = {it for it in own if not _GLOBALS.fullmatch(it)}
            if self._is_es_module(file):
                names.update(it for it in _COMMONJS if it in file.text)
            if (node := self._first_unbound(file, names)) is None:
                continue
            name = text_of(node)
            if file in self._started or (is_stdio and name not in _COMMONJS and file in self._imported):
                yield Failure(cause="unbound-name", location=span_of(file, node), name=name)

    def _first_unbound(self, file: SourceFile, names: set[str]) -> Node | None:
        names = {it for it in names if not any(bindings(file, it))}
        if not names or parse(file).problem:
            return None
        if unbundled(file):  # the libraries that were taken out may bind it
            names = {it for it in names if _is_only_in_own_code(file, it)}
        uses = (it for it in evaluated(parse(file).root) if "identifier" in it.type and text_of(it) in names)
        return next((it for it in uses if not self._may_be_global(text_of(it))), None)

    @cached_property
    def _imported(self) -> set[SourceFile]:
        return surely_loaded(self._resolver, self._home, *self._declaring)

    @cached_property
    def _started(self) -> set[SourceFile]:
        """What runs from each of the entry points that load the server."""
        loaded = [surely_loaded(self._resolver, it) for it in self._project.entry_points]
        serving = [it for it in loaded if self._home in it]
        if not serving:
            return set()
        return set.intersection(*serving) if self._home in loaded[0] else self._imported

    def _may_be_global(self, name: str) -> bool:
        # Outside strict mode, to assign a name is enough to make it a global.
        word = re.escape(name)
        assigned = re.compile(rf"(?m)(?:^\s*|\b(?:window|self)\.){word}\s*=(?![=>])|\bdeclare \w+ {word}\b")
        return any(
            (name in it.text and mentions(it, assigned))
            or not {name, "*"}.isdisjoint(it.derived(_globals_of))
            for it in self._project.files
        )

    @cached_property
    def _is_run_by_node(self) -> bool:
        """Bun gives the names of CommonJS to an ES module, and a bundler may."""
        scripts = [str(it) for it in table(document(self._project.manifest), "scripts").values()]
        return all(map(_PLAIN_SCRIPT.fullmatch, scripts)) and any("node " in it for it in scripts)

    def _is_es_module(self, file: SourceFile) -> bool:
        if not (self._is_run_by_node and file.name.endswith((".js", ".ts"))):
            return False
        manifests = (self._project.tree.find(it + PACKAGE) for it in folders_above(file.name))
        return document(next(filter(None, manifests), None)).get("type") == "module"


def _is_only_in_own_code(bundle: SourceFile, name: str) -> bool:
    return len(re.findall(whole_word(name), bundle.text)) == len(list(occurrences(bundle, name)))


def _globals_of(file: SourceFile) -> set[str]:
    """Those that the file may add. A star stands for any."""
    if _MAY_ADD_ANY.search(file.text) or parse(file).problem or any(occurrences(file, "eval")):
        return {"*"}
    found = set()
    names = ["globalThis"] if _OWN_GLOBAL.search(file.text) else ["globalThis", "global"]
    for node in (it for name in names for it in occurrences(file, name)):
        while node.parent and node.parent.type in _WRAPPERS:
            node = node.parent
        if node.parent and text_of(node.parent.child_by_field_name("operator")) not in ("typeof", "in"):
            found.add(text_of(node.parent.child_by_field_name("property")) or "*")
    return found | set(re.findall(r"\bvar (\w+)", file.text) if "declare global" in file.text else ())
