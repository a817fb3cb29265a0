"""Works out the fixes for the paths of a report, in worker processes, and writes them."""

import difflib
import os
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from conformance import languages
from conformance.checking.fixes.trial import mend
from conformance.checking.isolation import each_isolated
from conformance.checking.settings import Settings
from conformance.languages.parts import Part, parts
from conformance.model.errors import UsageError
from conformance.model.results import Finding, Report
from conformance.source.files import read_whole
from conformance.source.writing import check_destination, write_whole

_Place = str | Path | Part


class Rewrite(Struct, frozen=True):
    path: str
    old: bytes
    new: bytes

    def diff(self) -> bytes:
        """As `patch -p0` takes it."""
        name = os.fsencode(self.path)
        old, new = self.old.splitlines(keepends=True), self.new.splitlines(keepends=True)
        return b"".join(
            line if line.endswith((b"\n", b"\r")) else line + b"\n\\ No newline at end of file\n"
            for line in difflib.diff_bytes(difflib.unified_diff, old, new, name, name)
        )


class Plan(Struct):
    fixed: list[Finding] = []  # with their edits
    rewrites: list[Rewrite] = []
    errors: list[str] = []  # why a project has no fixes
    is_partial: bool = False  # two paths change one file, and the second has to wait

    def write(self) -> None:
        """Writes nothing if one of the files is refused."""
        for each in self.rewrites:
            check_destination(each.path)
            try:
                is_same = read_whole(Path(each.path)) == each.old
            except OSError as error:
                raise UsageError(f"{each.path}: {error.strerror}") from None
            if not is_same:
                raise UsageError(f"{each.path}: has changed since it was read, so nothing was fixed")
        for each in self.rewrites:
            write_whole(each.path, each.new)


def plan_fixes(
    tasks: Sequence[tuple[str | Path, Settings]],
    report: Report,
    *,
    unsafe: bool,
    jobs: int | None = None,
) -> Plan:
    wanted = frozenset(replace(found, edits=(), safe=False) for found in report.findings)
    job = partial(_plan_place, wanted, unsafe)
    whole, taken = Plan(), dict[str, bytes]()

    def plans(places: Sequence[tuple[_Place, Settings]]) -> Iterator[Plan]:
        for (_, settings), answer in zip(places, each_isolated(job, places, jobs=jobs), strict=True):
            if isinstance(answer, UsageError):
                whole.errors.append(str(answer))
            elif isinstance(answer, Plan):
                yield answer
            elif answer:
                yield from plans([(part, settings) for part in answer])

    for plan in plans(tasks):
        files = {os.path.realpath(each.path): each for each in plan.rewrites}
        if any(taken.get(file, each.new) != each.new for file, each in files.items()):
            whole.is_partial = True
            continue
        whole.fixed = list(dict.fromkeys([*whole.fixed, *plan.fixed]))
        whole.rewrites += [each for file, each in files.items() if file not in taken]
        taken |= {file: each.new for file, each in files.items()}
    return whole


def _plan_place(
    wanted: frozenset[Finding], unsafe: bool, place: _Place, settings: Settings
) -> Plan | list[Part]:
    """A folder of unrelated projects gives its parts, to be shared out."""
    skips = settings.skips
    if any(each and each.select for each in map(languages.language_of, _paths(wanted))):
        skips = replace(skips, languages=languages.SECONDARY)  # the check has read them
    tree = place.open(skips) if isinstance(place, Part) else languages.open_tree(place, skips)
    if not isinstance(place, Part) and (projects := parts(tree)):
        return projects
    if not tree.focus and _paths(wanted).isdisjoint(file.path for file in tree.files.values()):
        return Plan()
    mended = mend(tree, settings, wanted, unsafe=unsafe)
    changed = sorted({edit.span.path for fix in mended.fixes for edit in fix.proposal.edits})
    return Plan(
        [it.shown() for it in mended.fixes],
        [Rewrite(path, mended.before.at(path).encode(), mended.tree.at(path).encode()) for path in changed],
    )


def _paths(findings: Iterable[Finding]) -> set[str]:
    return {found.location.path for found in findings if found.status == "fail"}
