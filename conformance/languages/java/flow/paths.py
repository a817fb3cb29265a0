"""Which texts a library's call passes on to its result, where they may name a file."""

import re

from conformance.languages.java.flow.calls import Site
from conformance.languages.java.flow.settings import configured
from conformance.languages.java.flow.texts import MAX_TEXTS, Texts
from conformance.languages.java.frameworks.framework import Sources
from conformance.languages.java.symbols.names import Type

_RESOURCES = ("Resource", "FileSystemResource", "UrlResource")
PATHS = frozenset(
    {"java.nio.file.Path", "java.io.File", "java.net.URI", "java.net.URL"}
    | {f"org.springframework.core.io.{name}" for name in _RESOURCES}
)
_CARRIERS = PATHS | {"java.lang.String", "java.util.Optional"}

_SETTINGS = ("org.eclipse.microprofile.config.Config", "org.springframework.core.env.Environment")
_KEEP_RECEIVER = frozenset(
    {"toString", "trim", "strip", "formatted", "get", "orElseThrow", "getAbsolutePath", "getPath"}
)
_WITH_FALLBACK = frozenset({"getProperty", "getOrDefault", "requireNonNullElse"})
_KEEP_FIRST = frozenset({"format", "of", "ofNullable", "requireNonNull"})
_SCHEME = re.compile(r"file:/{0,2}|jdbc:\w+:(?:file:)?")


def carries(held: Type) -> bool:
    """Whether a value of the type may name a file, or list some."""
    return (held.argument(0) if held.name in ("java.util.List", "[]") else held).name in _CARRIERS


def is_scheme(text: object) -> bool:
    """What follows it is the path."""
    return isinstance(text, str) and bool(_SCHEME.fullmatch(text))


def joined(site: Site) -> Texts:
    """The parts of one path. Only the first says where it leads, unless it is as short as `/home` or `C:`."""
    match site.given:
        case [(root,), (folder,), *_] if (
            re.fullmatch(r"/\w*/?|[A-Za-z]:[\\/]?", root) and folder.isprintable()
        ):
            return ("/".join([root.rstrip("/\\"), folder]),)
    return site.given[0] if site.given else ()


def passed_on(sources: Sources, receiver: Type, held: Texts, site: Site, result: Type) -> Texts:
    name, given = site.name, [*site.given, (), ()]
    if receiver.name in _SETTINGS and len(given[0]) == 1:
        return configured(sources, given[0][0], next(iter(given[1]), None))
    if name in ("relativize", "getFileName"):
        return ()
    if result.name == "java.util.List" and name in ("of", "asList"):
        return site.texts
    if name == "orElse":
        return (*held, *given[0])[:MAX_TEXTS]
    if name in _WITH_FALLBACK:
        return given[1]
    if result.name in PATHS:
        return site.texts if receiver.name in PATHS and name not in ("of", "create") else joined(site)
    return held if name in _KEEP_RECEIVER else given[0] if name in _KEEP_FIRST else ()
