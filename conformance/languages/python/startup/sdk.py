"""Judges the uses of an SDK against every release that the project admits."""

import ast
import re
import sys
from collections.abc import Callable
from functools import cache, lru_cache, partial

from conformance.languages.python.manifests import Manifest
from conformance.languages.python.startup.bindings import similar
from conformance.languages.python.startup.releases import SDKS, Admitted, Release, read_releases, table
from conformance.model.facts import Failure, SdkGap
from conformance.model.spans import Span

Fault = Failure | SdkGap


class Sdk:
    def __init__(self, manifest: Manifest) -> None:
        self._admitted = cache(partial(Admitted, manifest))

    def imported(self, dotted: str, place: Span) -> Fault | None:
        """A module, or a member of one. Releases may lack different parts of the name."""
        parts = dotted.split(".")
        steps = [(".".join(parts[:end]), parts[end]) for end in range(1, len(parts))]
        if parts[0] not in SDKS:
            return self.member(*steps[-1], place) if steps else None

        def missed(release: Release) -> tuple[str, str] | None:
            return next((step for step in steps if release.lacks(*step)), None)

        def failure(release: Release) -> Failure:
            return _lacking(release, *(missed(release) or steps[-1]), place)

        return self._judge(dotted, dotted, place, lambda it: bool(missed(it)), failure)

    def member(self, owner: str, name: str, place: Span) -> Fault | None:
        if name.startswith("_"):
            return None
        if owner.partition(".")[0] in SDKS:
            failure = partial(_lacking, owner=owner, name=name, place=place)
            return self._judge(owner, f"{owner}.{name}", place, lambda it: it.lacks(owner, name), failure)
        # A later Python may add names, so only a slip of the pen counts.
        meant = _standard_name_like(owner, name)
        is_slip = meant and abs(len(meant) - len(name)) <= 1
        return (
            Failure(cause="sdk-name", owner=owner, name=name, similar=meant, location=place)
            if is_slip
            else None
        )

    def call(self, callee: str, node: ast.Call, place: Callable[[ast.AST], Span]) -> Fault | None:
        if callee.partition(".")[0] not in SDKS:
            return None
        shown = callee.rpartition(".")[2]
        for keyword in node.keywords:
            is_doubtful = keyword.arg and _is_ever_refused(callee, keyword.arg)
            if is_doubtful and (fault := self.keyword(callee, str(keyword.arg), place(keyword))):
                return fault
        given = {it.arg for it in node.keywords}
        if node.args or None in given or not _ever_requires(callee):
            return None

        def missing(release: Release) -> list[str]:
            required = (it[1:].split("|") for it in release.facts(callee) if it.startswith("!"))
            return [names[0] for names in required if given.isdisjoint(names)]

        def failure(release: Release) -> Failure:
            needed = ", ".join([*missing(release), "…"])
            return Failure(cause="arguments", owner=shown, name=f"({needed})", location=place(node))

        written = f"{shown}({', '.join(f'{it.arg}=' for it in node.keywords)})"
        return self._judge(callee, written, place(node), lambda it: bool(missing(it)), failure)

    def keyword(self, callee: str, keyword: str, place: Span) -> Fault | None:
        shown = callee.rpartition(".")[2]

        def failure(release: Release) -> Failure:
            meant = similar(keyword, (it[1:] for it in release.facts(callee) if it[0] == "("))
            return Failure(cause="keyword", owner=shown, name=keyword, similar=meant, location=place)

        return self._judge(callee, f"{shown}({keyword}=)", place, partial(_refuses, callee, keyword), failure)

    def parameter(self, server: str, kind: str, handler: str, written: str, place: Span) -> Fault | None:
        """`written` has its stars."""
        mark = re.match(r"\*+|_|", written)
        fact = f"-{kind}{mark[0] if mark else ''}"
        failure = Failure(cause="signature", owner=handler, name=written, location=place)
        return self._judge(
            server, f"{handler}({written})", place, lambda it: fact in it.facts(server), lambda _: failure
        )

    def _judge(
        self,
        dotted: str,
        use: str,
        place: Span,
        fails: Callable[[Release], bool],
        failure: Callable[[Release], Failure],
    ) -> Fault | None:
        sdk = dotted.partition(".")[0]
        if sdk not in SDKS or not any(map(fails, read_releases(sdk))):
            return None
        admitted = self._admitted(sdk)
        # A release without the class fails at its import, so it cannot speak for the code.
        having = [it for it in admitted.possible if fails(it) or not _lacks_any(it, dotted)]
        if having and all(map(fails, having)):
            return failure(having[-1])
        versions, newest = admitted.failing(fails) if admitted.declaration and having else ([], False)
        if not versions or admitted.declaration is None:
            return None
        return SdkGap(
            name=use,
            location=place,
            declared=admitted.declaration,
            release=f"{sdk} {versions[-1]}",
            is_newest=newest,
        )


@lru_cache(maxsize=4096)
def is_always_there(dotted: str) -> bool:
    """Whether the standard library or every release of an SDK has it, as far as can be told."""
    package, (owner, _, name) = dotted.partition(".")[0], dotted.rpartition(".")
    if package in SDKS:
        return not any(_lacks_any(it, dotted) for it in read_releases(package))
    return package in sys.stdlib_module_names and not (owner and may_lack(owner, name))


@lru_cache(maxsize=4096)
def may_lack(owner: str, name: str) -> bool:
    """Where it is false, `Sdk.member` finds nothing."""
    if owner.partition(".")[0] in SDKS:
        return any(it.lacks(owner, name) for it in _releases_of(owner))
    return not name.startswith("_") and bool(_standard_name_like(owner, name))


def _releases_of(dotted: str) -> list[Release]:
    return read_releases(dotted.partition(".")[0])


@lru_cache(maxsize=4096)
def _is_ever_refused(callee: str, keyword: str) -> bool:
    return any(_refuses(callee, keyword, it) for it in _releases_of(callee))


@lru_cache(maxsize=4096)
def _ever_requires(callee: str) -> bool:
    return any(fact.startswith("!") for it in _releases_of(callee) for fact in it.facts(callee))


def _refuses(callee: str, keyword: str, release: Release) -> bool:
    facts = release.facts(callee)
    return f"({keyword}" not in facts and "(*" not in facts and any(it[0] == "(" for it in facts)


def _lacks_any(release: Release, dotted: str) -> bool:
    parts = dotted.split(".")
    return any(release.lacks(".".join(parts[:end]), parts[end]) for end in range(1, len(parts)))


def _lacking(release: Release, owner: str, name: str, place: Span) -> Failure:
    meant = similar(name, filter(str.isidentifier, release.facts(owner)))
    return Failure(cause="sdk-name", owner=owner, name=name, similar=meant, location=place)


@lru_cache(maxsize=4096)
def _standard_name_like(module: str, name: str) -> str:
    names = _standard_names(module)
    return "" if name in names else similar(name, names)


@cache
def _standard_names(module: str) -> frozenset[str]:
    return frozenset(table("standard").get(module, "").split())
