"""The whole job of `diff`, from two paths to their changes. It prints nothing."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from conformance.checking import Settings
from conformance.checking.engine import read_listing
from conformance.checking.isolation import isolated
from conformance.checking.settings import Flags, settings_for
from conformance.contract.changes import KINDS, Change, Comparison, Kind
from conformance.contract.listings import Listing, of_file, of_server, unread
from conformance.contract.revisions import checked_out
from conformance.contract.servers import paired, server_changes
from conformance.languages import is_source, open_tree
from conformance.model.errors import NoServerError, UsageError
from conformance.model.facts import Reading
from conformance.model.spans import Span


class Side(Struct, frozen=True):
    listings: tuple[Listing, ...] = ()
    gaps: tuple[str, ...] = ()  # why it may have more servers


def side_of(reading: Reading) -> Side:
    return Side(tuple(map(of_server, reading.servers)), tuple(map(unread, reading.stray_problems)))


def run_diff(paths: Sequence[Path], against: str | None, flags: Flags, *, strict: bool) -> Comparison:
    """Both sides are read with the settings of the new one."""
    if len(paths) not in ((2,) if against is None else (0, 1)):
        raise UsageError("give OLD and NEW, or --against REVISION and at most one path")
    new = paths[-1] if paths else Path()
    settings = settings_for(new, flags)
    after = _read(new, settings)
    if against is None:
        before = _read(paths[0], _based_at(settings, _counterpart(settings.skips.base, new, paths[0])))
    else:
        before = _read_revision(against, new, settings)
    return compare(before, after, Span(new.as_posix()), strict=strict)


def _read_revision(revision: str, path: Path, settings: Settings) -> Side:
    project = None if _is_saved(path) else open_tree(path, settings.skips).root
    with checked_out(revision, project or path.parent) as checkout:
        former, before = checkout.place_of(path), Side()
        try:
            if former.exists():
                before = _read(former, _based_at(settings, checkout.place_of(settings.skips.base)))
        except NoServerError:
            before = Side(gaps=("no server was found",))
        except UsageError as error:
            raise UsageError(str(error).replace(f"{checkout.copy}/", f"{revision}:")) from error
        gaps = (f"the submodule {name} is not read" for name in checkout.submodules)
        return Side(before.listings, (*before.gaps, *gaps))


def compare(old: Side, new: Side, place: Span, *, strict: bool = False) -> Comparison:
    for one, other in ((old, new), (new, old)):
        if len(other.listings) > 1 and any(each.is_saved for each in one.listings):
            found = ", ".join(f"{each.name} ({each.location.path})" for each in other.listings)
            raise UsageError(f"a saved listing is of one server; give a narrower path. Found: {found}")
    changes = dict.fromkeys(_changes(old, new, place))
    return Comparison(tuple(sorted(changes, key=lambda change: KINDS.index(change.kind))), strict)


def _changes(old: Side, new: Side, place: Span) -> Iterator[Change]:
    def whole(name: str, kind: Kind, message: str, location: Span = place) -> Change:
        return Change(server=name, subject=name, kind=kind, message=message, location=location)

    for label, side in (("old", old), ("new", new)):
        yield from (whole(place.path, "unknown", f"on the {label} side, {gap}") for gap in side.gaps)
    for before, after in paired(old.listings, new.listings):
        if before and after and after.is_agent and not (before.is_agent or before.is_saved):
            yield whole(before.name, "breaking", "server removed")  # no client can reach an agent's tools
        elif before and after:
            yield from server_changes(before, after)
        elif after:
            yield whole(after.name, "compatible", "server added", after.location)
        elif before and (new.gaps or any(each.gaps for each in new.listings)):
            yield whole(before.name, "unknown", "server not found, but the new side is known only in part")
        elif before:
            yield whole(before.name, "breaking", "server removed")


def _is_saved(path: Path) -> bool:
    return path.exists() and not path.is_dir() and not is_source(path.name)


def _read(path: Path, settings: Settings) -> Side:
    return Side((of_file(path),)) if _is_saved(path) else side_of(isolated(read_listing, path, settings))


def _counterpart(folder: Path, new: Path, old: Path) -> Path:
    """The folder that is to the old path what this one is to the new."""
    if not new.resolve().is_relative_to(folder.resolve()):
        return folder
    steps = new.resolve().relative_to(folder.resolve()).parts
    parts = old.resolve().parts
    kept = len(parts) - len(steps)
    return Path(*parts[:kept]) if parts[kept:] == steps else folder


def _based_at(settings: Settings, base: Path) -> Settings:
    return replace(settings, skips=replace(settings.skips, base=base))
