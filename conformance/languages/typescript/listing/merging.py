"""What each server ends up serving: twins made one, switches applied, duplicates settled."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Literal

from msgspec import Struct

from conformance.languages.typescript.frameworks.lowlevel import LISTINGS
from conformance.languages.typescript.frameworks.registry import Declaration, ServerState
from conformance.languages.typescript.interpreter.core import Interpreter
from conformance.languages.typescript.interpreter.values import Condition, Opaque, Runtime, Traced
from conformance.languages.typescript.syntax.parsing import Node
from conformance.model.facts import Flaw

Standing = Literal["served", "shadowed", "conditional", "unreached", "off"]
_BEST_FIRST: tuple[Standing, ...] = ("served", "shadowed", "conditional", "unreached", "off")
_REACHED = ("served", "conditional")


class Listed(Struct, eq=False):
    declaration: Declaration
    owner: ServerState
    standing: Standing
    flaw: Flaw | None = None  # why the structure keeps it from being served

    @property
    def public(self) -> str | None:
        is_resource = self.declaration.kind in ("resource", "template")
        public = self.declaration.get("uri" if is_resource else "name")
        return str.__str__(public) if isinstance(public, str) else None

    @property
    def key(self) -> tuple[str, str | None]:
        return self.declaration.kind, self.public

    @property
    def origin(self) -> object:
        """The code that it comes from, whichever construction of the server registered it."""
        name, site = self.declaration.get("name"), self.declaration.site
        written = name.place if isinstance(name, Traced) else site
        return site.file, site.node.id, written.file, written.node.id


def listings(
    rt: Interpreter, servers: list[ServerState], never_met: Mapping[Condition, Flaw]
) -> list[tuple[ServerState, list[Listed]]]:
    found: list[tuple[ServerState, list[Listed]]] = []
    for server in sorted(servers, key=lambda it: any(one.kind != "conditional" for one in it.given)):
        listing = _with_own_listings(server, list(_listed(rt, server, never_met)))
        twin = next((it for it in found if _is_same(*it, server, listing)), None)
        if twin is None:
            found.append((server, listing))
            continue
        first, known = twin
        if any(it.kind == "off" for it in server.given - first.given) and known:
            for item in listing:
                item.standing = "off"
        served = {it.key for it in known if it.standing == "served"}
        known += (it for it in listing if it.key not in served or it.public is None)
        first.transports += server.transports
        first.is_started |= server.is_started
    settled = [(server, _settled(rt, server, listing)) for server, listing in found]
    if any(item.public for _, listing in settled for item in listing):
        # Beside a real server, one that has nothing to show and is never started is its plumbing.
        return [it for it in settled if it[0].is_started or any(one.public for one in it[1])]
    return settled


def _listed(rt: Runtime, server: ServerState, never_met: Mapping[Condition, Flaw]) -> Iterator[Listed]:
    for declaration in server.declarations:
        doubts = [it for it in declaration.conditions if it not in server.given]
        enabled, removed = rt.truth(declaration.get("enabled")), rt.truth(declaration.get("removed"))
        own: Standing = "served" if enabled and removed is False else "conditional"
        own = "off" if enabled is False or removed else own
        kinds: list[Standing] = [
            "conditional" if declaration.is_selected and it.kind == "off" else it.kind for it in doubts
        ]
        item = Listed(declaration, server, max((own, *kinds), key=_BEST_FIRST.index))
        if doubts and own == "served" and item.public and all(it in never_met for it in doubts):
            item.standing, item.flaw = "off", never_met[doubts[0]]
        yield item


def _with_own_listings(server: ServerState, listing: list[Listed]) -> list[Listed]:
    """A listing handler on a high-level server takes the place of the SDK's, and may call it."""
    for kind, (method, _, _) in LISTINGS.items():
        own = [it for it in listing if it.declaration.kind == kind and it.declaration.is_listed]
        registered = [it for it in listing if it.declaration.kind == kind and not it.declaration.is_listed]
        if not (registered and method in server.handlers):
            continue
        by_name = {it.public: it for it in own if it.standing in _REACHED}
        for item in registered:
            if item.public and item.public in by_name:
                by_name[item.public].declaration.fields.properties["handler"] = item.declaration.get(
                    "handler"
                )
                listing.remove(item)
            elif item.standing == "served":
                item.standing = "conditional"
    return listing


def _is_same(first: ServerState, ours: list[Listed], second: ServerState, theirs: list[Listed]) -> bool:
    names = [None if isinstance(it.name, Opaque) else it.name for it in (first, second)]
    left, right = ({it.key for it in listing if it.public} for listing in (ours, theirs))
    is_one_site = first.site.file is second.site.file and first.site.node == second.site.node
    if is_one_site and (names[0] == names[1] or None in names or left >= right):
        return True
    if not (left and right):
        return names[0] == names[1] and (first.site.file is second.site.file or not right)
    if {it.origin for it in ours} == {it.origin for it in theirs}:
        return True
    return names[0] == names[1] and (left <= right or right <= left)


def _settled(rt: Interpreter, server: ServerState, listing: list[Listed]) -> list[Listed]:
    """One entry for each declaration, however many times it was read, and one served for each name."""
    best: dict[object, Listed] = {}
    repeats: Counter[object] = Counter()
    for item in listing:
        key: object = (item.key, item.origin)
        if item.public and item.standing == "served" and item.owner.framework.dialect != "fastmcp":
            reading = (item.owner, item.declaration.reading, key)
            repeats[reading] += 1
            key = key if repeats[reading] == 1 else (key, repeats[reading])
        if key not in best or _BEST_FIRST.index(item.standing) < _BEST_FIRST.index(best[key].standing):
            best[key] = item
    reached = [it for it in best.values() if it.standing in _REACHED]
    names, origins = {it.key for it in reached if it.public}, {it.origin for it in reached}
    kept = [
        item
        for item in best.values()
        if item.standing in _REACHED
        or (item.key not in names if item.public else item.standing != "off" and item.origin not in origins)
    ]
    winners: dict[object, Listed] = {}
    for item in reversed(kept) if server.framework.dialect == "fastmcp" else kept:
        if item.standing == "served" and item.public and winners.setdefault(item.key, item) is not item:
            item.standing = "shadowed"
    return _in_written_order(rt, kept)


def _in_written_order(rt: Interpreter, listing: list[Listed]) -> list[Listed]:
    """What start-up never meets was read last. It goes back among its neighbours, so each keeps its rank."""
    ordered = [it for it in listing if not it.flaw]
    for item in (it for it in listing if it.flaw):
        ordered.insert(_rank_among(rt, item.declaration, ordered), item)
    return ordered


def _rank_among(rt: Interpreter, lost: Declaration, ordered: list[Listed]) -> int:
    """By the smallest block round it that holds another, or that is a function which ran before another."""
    site, sites = lost.site, enumerate(it.declaration.site for it in ordered)
    starts = {rank: it.node.start_byte for rank, it in sites if it.file is site.file}
    holder: Node | None = site.node
    while holder:
        if near := [rank for rank, start in starts.items() if holder.start_byte <= start < holder.end_byte]:
            return next((it for it in near if starts[it] > site.node.start_byte), near[-1] + 1)
        if code := rt.codes.get(holder.id):
            met = ((rank, it.declaration) for rank, it in enumerate(ordered) if not it.flaw)
            if later := [
                rank for rank, it in met if it.reading < lost.reading and it.made >= code.first_called
            ]:
                return later[0]
        holder = holder.parent
    return len(ordered)
