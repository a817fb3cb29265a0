"""Reads one project, picks its server and checks it. This runs in a worker process."""

from collections.abc import Sequence
from contextlib import chdir
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from conformance.checking.engine import check_sources, read_path
from conformance.checking.settings import Settings
from conformance.grade.fingerprints import Fingerprint, fingerprint
from conformance.grade.mutated_copies import Original, Rivals
from conformance.grade.skipped_code import with_hidden_code, with_imported_code
from conformance.languages import is_source
from conformance.model.errors import NoServerError, UsageError
from conformance.model.facts import Problem, Reading, Server
from conformance.model.results import Report
from conformance.source.activity import TooComplex
from conformance.source.decoding import Decoded
from conformance.source.files import SourceFile
from conformance.source.tree import Tree


class ProjectResult(Struct, frozen=True, kw_only=True):
    report: Report | None = None  # on one server; None when there is no telling which
    candidates: tuple[str, ...] = ()  # the servers, in that case
    cause: str | None = None  # why no server could be read; the report is then on the broken files
    hidden: tuple[str, ...] = ()  # skipped files that were counted
    sources: Tree | None = None  # that server's alone, in memory
    fingerprint: Fingerprint | None = None  # of those
    no_server: bool = False  # not even a broken one
    broken_rules: tuple[str, ...] = ()  # by the mutated copies beside it
    unnamed_copies: tuple[str, ...] = ()  # those that only their content gave away


def examine(
    patterns: Sequence[str], root: str | Path, settings: Settings, scorer_folder: str | None = None
) -> ProjectResult:
    """Paths are shown from the working folder, so that is the project while it is read."""
    try:
        with chdir(root):
            skips = replace(settings.skips, base=Path(root))
            return _examine(patterns, replace(settings, skips=skips), scorer_folder)
    except NoServerError as error:
        return ProjectResult(cause=str(error).removeprefix(".: "), no_server=True)
    except UsageError as error:
        raise UsageError(str(error).removeprefix(".: ")) from None
    except (TooComplex, MemoryError, RecursionError):
        raise  # the supervisor explains these
    except Exception as error:  # one submission must not cost the class its marks
        raise UsageError(f"internal fault ({type(error).__name__}: {error})") from None


def _examine(patterns: Sequence[str], settings: Settings, scorer_folder: str | None) -> ProjectResult:
    tree, reading = read_path(".", settings)
    rivals = Rivals(tree, reading, partial(_check, tree, settings=settings))
    left = rivals.contenders(scorer_folder)
    original = rivals.original(left.servers) if len(left.servers) > 1 else None
    server = _pick(reading, patterns) or _pick(left, patterns)
    if server is None and original and not left.stray_problems:
        server = original.server
    elif isinstance(server, Server):  # nothing was guessed
        original = Original(server, original.broken_rules) if original and original.server is server else None
    if isinstance(server, tuple):
        return _unreadable(tree, server, settings)
    if server is None:
        names = [f"{each.name} ({each.location.path})" for each in left.servers]
        broken = dict.fromkeys(f"? ({each.location.path})" for each in left.stray_problems)
        return ProjectResult(candidates=(*names, *broken))
    report = _check(tree, server, settings)
    if listed := with_imported_code(tree, server):
        tree, server = listed.tree, listed.server
        report = _check(tree, server, settings)
    hidden: tuple[str, ...] = ()
    if widened := with_hidden_code(tree, server, settings.skips):
        other = _check(widened.tree, widened.server, settings)
        if other.score < report.score:
            tree, server, report, hidden = widened.tree, widened.server, other, widened.names
    sources = _own_sources(tree, reading, server)
    return ProjectResult(
        report=report,
        hidden=hidden,
        sources=sources,
        fingerprint=fingerprint(server, sources.files.values()),
        broken_rules=original.broken_rules if original else (),
        unnamed_copies=original.unnamed_copies if original else (),
    )


def _own_sources(tree: Tree, reading: Reading, server: Server) -> Tree:
    rivals = {each.location.path for each in reading.servers} - {server.location.path}
    declaring = (each.location.path for each in (*server.tools, *server.resources, *server.prompts))
    paths = {path for path in server.sources if path not in rivals}.union(declaring)
    paths |= {name for name in tree.files if not is_source(name)}
    files = filter(None, map(tree.find, sorted(paths)))
    return Tree(
        None, [SourceFile(each.name, each.path, each.problem or Decoded(each.text)) for each in files]
    )


def _check(tree: Tree, server: Server, settings: Settings) -> Report:
    return check_sources(tree, settings, reading=Reading((server,)))


def _pick(reading: Reading, patterns: Sequence[str]) -> Server | tuple[Problem, ...] | None:
    """Broken files outside every server may be the very server that was meant."""
    servers, problems = reading.servers, reading.stray_problems
    if not servers:
        return problems
    if len(servers) == 1 and not problems:
        return servers[0]
    for pattern in patterns:
        chosen = [
            each for each in servers if fnmatchcase(each.name, pattern) or _holds(pattern, each.location.path)
        ]
        broken = [each for each in problems if _holds(pattern, each.location.path)]
        if broken and not chosen:
            return tuple(broken)
        if len(chosen) == 1 and not broken:
            return chosen[0]
    return None


def _holds(pattern: str, path: str) -> bool:
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines([pattern]).match_file(path)


def _unreadable(tree: Tree, problems: tuple[Problem, ...], settings: Settings) -> ProjectResult:
    place = problems[0].location
    cause = f"no MCP server could be read: {place.path}:{place.line}: {problems[0].detail}"
    report = check_sources(tree, settings, reading=Reading((), stray_problems=problems))
    return ProjectResult(cause=cause, report=report if report.stray_findings else None)
