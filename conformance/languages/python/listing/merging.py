"""What each top-level server ends up serving: mounts folded in, switches applied, duplicates settled."""

from collections import Counter
from collections.abc import Iterator
from copy import copy
from typing import Literal

from msgspec import Struct, structs

from conformance.languages.budget import Condition
from conformance.languages.python.frameworks.own_listings import add_own_listing
from conformance.languages.python.frameworks.registry import Declaration, Mount, Reader, ServerState, Spec
from conformance.languages.python.interpreter.library.reflection import unwrapped
from conformance.languages.python.interpreter.operators import safely
from conformance.languages.python.interpreter.values import (
    OPAQUE,
    SCALARS,
    Arguments,
    Bound,
    Class,
    Instance,
    Opaque,
    Value,
    is_plain,
    options_of,
    primitive,
    when_present,
)
from conformance.model.facts import Flaw

Standing = Literal["served", "conditional", "off", "unreached", "shadowed"]
_BEST_FIRST: tuple[Standing, ...] = ("served", "shadowed", "conditional", "unreached", "off")
_MAX_FOLDS = 32  # of one mount: mounting a server twice at each level doubles the listing
_REACHED = ("served", "conditional")


class Listed(Struct, frozen=True):
    component: Instance
    site: Arguments
    name: Value
    uri: Value
    standing: Standing
    owner: ServerState
    flaw: Flaw | None = None  # why the structure keeps it from being served
    reading: object = None  # as in its declaration

    @property
    def spec(self) -> Spec:
        spec: Spec = self.component.state
        return spec

    @property
    def origin(self) -> object:
        """The code that it comes from, whichever construction of the server registered it."""
        function = unwrapped(self.spec.handler) if self.owner.framework.name != "mcp-lowlevel" else None
        if function and self.site.decorated and function.closure.function and function.closure.called_at:
            # Functions under a wrapper without `functools.wraps` all look like that wrapper.
            return function.closure.called_at.decorated or function.node
        return function.node if function else self.spec.options.node

    @property
    def public(self) -> str | None:
        public = primitive(self.uri if self.spec.kind == "resource" else self.name)
        return str(public) if isinstance(public, str) else None


def top_level_listings(reader: Reader) -> list[tuple[ServerState, list[Listed]]]:
    found: list[tuple[ServerState, list[Listed]]] = []
    mounted_sites = {(it.site.node, str(it.name)) for it in reader.servers if it.is_mounted}
    for server in reader.servers:
        if (server.site.node, str(server.name)) in mounted_sites:
            continue
        _apply_hand_edits(reader, server)
        add_own_listing(reader, server)
        listing = list(_fold(reader, server, (), Counter()))
        twin = next((it for it in found if _same_server(*it, server, listing)), None)
        if twin:
            _add_news(twin[1], listing)
            twin[0].runs.extend(server.runs)
        else:
            found.append((server, listing))
    settled = [(server, _settled(server, listing)) for server, listing in found]
    if any(item.public for _, listing in settled for item in listing):
        # Beside a real server, one built in passing from values that are not known is its plumbing.
        return [
            it for it in settled if it[0].runs or it[0].name is not None or any(one.public for one in it[1])
        ]
    return settled


def listing_of(reader: Reader, server: ServerState) -> list[Listed]:
    """Of one server by itself, whatever others serve the same."""
    return _settled(server, list(_fold(reader, server, (), Counter())))


def _apply_hand_edits(reader: Reader, server: ServerState) -> None:
    """Tools that were put in, or taken out of, the SDK's private dictionary."""
    replaced = server.instance.values.get("_tools") if not isinstance(server.instance.cls, Class) else None
    for table, before in [*server.tool_tables, *([(replaced, [])] if isinstance(replaced, dict) else [])]:
        for component in before:
            if component not in table.values():
                still_there = any(component in options_of(it) for it in table.values())
                component.values["enabled"] = OPAQUE if still_there else False
        declared = [it.component for it in server.entries if isinstance(it, Declaration)]
        for added in map(when_present, table.values()):
            if added not in declared:
                reader.declare(server, added, server.site)


def _add_news(listing: list[Listed], another: list[Listed]) -> None:
    """What is new, or shows that a declaration, conditional in one construction, is served by another."""
    known = {(it.spec.kind, it.public) for it in listing if it.public and it.standing in _REACHED}
    origins = {it.origin for it in listing}
    for item in another:
        if (item.spec.kind, item.public) not in known or (
            item.standing == "served" and item.origin in origins
        ):
            listing.append(item)
            origins.add(item.origin)


def _same_server(first: ServerState, ours: list[Listed], second: ServerState, theirs: list[Listed]) -> bool:
    names = [it.name if isinstance(it.name, str) else None for it in (first, second)]
    left, right = ({it.origin for it in listing} for listing in (ours, theirs))
    if first.site.node is second.site.node:
        return names[0] == names[1] or None in names or left == right
    if not (left and right):
        empty, full = (second, first) if left else (first, second)
        replaces_it = bool(left or right) and bool(empty.runs) and not full.runs
        return names[0] == names[1] and first.site.file is second.site.file and not replaces_it
    if left == right:
        return True
    if ours[0].owner.framework.name == "mcp-lowlevel":  # each transport's copy writes its own listing
        left, right = {it.public for it in ours}, {it.public for it in theirs}
    return names[0] == names[1] and (left <= right or right <= left)


def _standing(conditions: tuple[Condition, ...], server: ServerState) -> Standing:
    return _worst(*(it.kind for it in conditions if it not in server.given))


def _worst(*standings: Standing) -> Standing:
    return max(standings, key=_BEST_FIRST.index, default="served")


def _fold(
    reader: Reader, server: ServerState, parents: tuple[ServerState, ...], folds: Counter[Mount]
) -> Iterator[Listed]:
    for position, entry in enumerate(server.entries):
        standing = _standing(entry.conditions, server)
        if isinstance(entry, Declaration):
            fields = entry.component.values
            enabled = reader.interpreter.truth(fields.get("enabled", True))
            own: Standing = "served" if enabled else "off" if enabled is False else "conditional"
            name, uri = fields.get("name"), fields.get("uri")
            items = [Listed(entry.component, entry.site, name, uri, own, server, reading=entry.reading)]
        elif entry.server in (*parents, server):
            continue
        elif len(parents) > 16 or folds[entry] >= _MAX_FOLDS:
            lost = reader.unknown_component(entry.server.site)
            items = [Listed(lost, entry.server.site, lost.values["name"], None, "served", server)]
        else:
            folds[entry] += 1
            items = [
                _under_prefix(it, entry) for it in _fold(reader, entry.server, (*parents, server), folds)
            ]
        flaw = _flaw(reader, entry.conditions, server)
        for item in items:
            others = _worst(item.standing, _switched(server, position, item))
            if flaw and others == "served" and item.public:
                yield structs.replace(item, standing="off", flaw=flaw)
            else:
                yield structs.replace(item, standing=_worst(others, standing))


def _flaw(reader: Reader, conditions: tuple[Condition, ...], server: ServerState) -> Flaw | None:
    """Only where nothing else, such as a setting or a receiver that is not known, casts doubt on it."""
    flaws = [reader.never_met.get(it) for it in conditions if it not in server.given]
    return flaws[0] if flaws and all(flaws) else None


def _under_prefix(item: Listed, mount: Mount) -> Listed:
    name, uri = primitive(item.name), primitive(item.uri)
    if item.spec.kind == "tool" and isinstance(name, str):
        name = mount.renamed(name)
    elif item.spec.kind == "prompt" and mount.prefix and isinstance(name, str):
        name = safely("_".join, (mount.prefix, name))
    elif mount.prefix and isinstance(uri, str) and "://" in uri:
        uri = uri.replace("://", f"://{mount.prefix}/", 1) if isinstance(mount.prefix, str) else OPAQUE
    if item.spec.kind == "resource" and mount.prefix and mount.prefixes_resource_names:
        name = safely("_".join, (mount.prefix, name))
    return structs.replace(item, name=name, uri=uri)


def _switched(server: ServerState, position: int, item: Listed) -> Standing:
    standing: Standing = "served"
    for switch in server.switches:
        certainty = _standing(switch.conditions, server)
        if certainty in ("off", "unreached") or (switch.reach is not None and position >= switch.reach):
            continue
        applies = switch.applies(item.component)
        wanted: Standing = "served" if switch.on else "off"
        if applies is not False and standing != wanted:
            standing = wanted if applies and certainty == "served" else "conditional"
    return standing


def _settled(server: ServerState, listing: list[Listed]) -> list[Listed]:
    """One entry for each declaration, however many times it was read, and one served for each name."""
    best: dict[object, Listed] = {}
    namesakes: dict[object, dict[object, int]] = {}
    for item in listing:
        # Only two that are surely both served clash; otherwise they are alternatives for one name.
        is_listed = item.owner.framework.name == "mcp-lowlevel"
        has_own_code = not is_listed and unwrapped(item.spec.handler) is not None
        is_alternative = item.public and item.standing != "served" and not has_own_code
        key: object = (item.spec.kind, None if is_alternative else item.origin, item.public)
        if item.public and item.standing == "served":
            # Within one reading, a helper that made two namesakes was not merely read twice.
            seen = namesakes.setdefault((item.owner, item.reading, key), {})
            rank = seen.setdefault(len(seen) if is_listed else _substance(item), len(seen))
            key = (key, rank) if rank else key
        if key not in best or _BEST_FIRST.index(item.standing) < _BEST_FIRST.index(best[key].standing):
            best[key] = item
        elif is_alternative and is_listed and item.standing == best[key].standing == "conditional":
            best[key] = _either_variant(best[key], item)
    really_reached = {
        (it.spec.kind, mark) for it in best.values() if it.standing in _REACHED for mark in _marks(it)
    }
    kept = [
        item
        for item in best.values()
        if item.standing in _REACHED
        or not (
            any((item.spec.kind, mark) in really_reached for mark in _marks(item)) or _is_empty_guess(item)
        )
    ]
    winners: dict[object, Listed] = {}
    for item in kept if server.framework.first_name_wins else reversed(kept):
        if item.standing == "served" and item.public is not None:
            winners.setdefault((item.spec.kind, item.public), item)
    return [
        structs.replace(item, standing="shadowed")
        if item.standing == "served" and winners.get((item.spec.kind, item.public), item) is not item
        else item
        for item in kept
    ]


def _substance(item: Listed) -> object:
    """Registering the very same thing again loses nothing."""
    handler, description = item.spec.handler, item.component.values.get("description")
    parts = [handler]
    if isinstance(handler, Bound):
        parts = [handler.callee, *handler.leading, *(handler.keywords or {}).values()]
    return tuple(it if isinstance(it, SCALARS) else id(it) for it in parts), (
        description if isinstance(description, str) else None
    )


def _either_variant(first: Listed, second: Listed) -> Listed:
    """What they differ in is not known."""
    merged = copy(first.component)
    merged.values = dict(merged.values)
    for name in merged.values.keys() | second.component.values.keys():
        ours, theirs = merged.values.get(name), second.component.values.get(name)
        if not _is_alike(ours, theirs):
            merged.values[name] = Opaque(second.site.node, second.site.file)
    return structs.replace(first, component=merged)


def _is_alike(ours: Value, theirs: Value) -> bool:
    if isinstance(ours, Instance) and isinstance(theirs, Instance) and ours is not theirs:
        ours, theirs = ours.values, theirs.values
    return ours is theirs or (is_plain([ours, theirs]) and bool(ours == theirs))


def _marks(item: Listed) -> list[object]:
    """What shows that two readings are of one primitive."""
    return [item.origin, item.public] if item.public else [item.origin]


def _is_empty_guess(item: Listed) -> bool:
    """Code that does not run, and of which nothing is known, says nothing about the server."""
    return item.standing == "off" and item.public is None
