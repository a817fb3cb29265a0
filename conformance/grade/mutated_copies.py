"""Tells a student's server from what the workshop has them put beside it: mutated copies, and a scorer."""

import os
import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

from msgspec import Struct

from conformance.grade.fingerprints import token_triples
from conformance.model.facts import Reading, Server
from conformance.model.results import Report
from conformance.source.tree import Tree

# One mutation changes at most this many triples of tokens, and this share of the two servers' triples.
_MOST_CHANGED = 200
_LARGEST_SHARE = 0.2
_MOST_SERVERS = 50  # every pair is compared
_SAYS_MUTANT = re.compile(r"mutation|mutant|mutated|mut[ée]e?s?(?![a-z])", re.IGNORECASE)


class Original(Struct, frozen=True):
    server: Server
    broken_rules: tuple[str, ...] = ()  # by its mutated copies
    unnamed_copies: tuple[str, ...] = ()  # the copies whose paths do not say what they are


def is_kept_mutant(folder: Path) -> bool:
    """Whether `mutate --keep` wrote this folder."""
    return folder.name == "mutant" and (folder.parent / "trial.json").is_file()


class Rivals:
    """The servers of the submission in the working folder."""

    def __init__(self, tree: Tree, reading: Reading, check: Callable[[Server], Report]) -> None:
        self._check = check
        self._reading = reading
        self._triples = cache(lambda path: token_triples([tree.at(path)]))

    def contenders(self, scorer_folder: str | None) -> Reading:
        """Without kept mutants, the scorer's project and empty modules, as long as something else is left."""
        left = _without(self._reading, lambda path: any(map(is_kept_mutant, Path(path).parents)))
        if scorer_folder and len(left.servers) <= _MOST_SERVERS:
            outside = [each for each in left.servers if not _is_under(scorer_folder, each.location.path)]
            # The scorer may live in the server's own project, with the mutated copy outside it.
            twins = {it.location.path for it in left.servers if any(self._near(it, o) for o in outside)}
            left = _without(left, lambda path: _is_under(scorer_folder, path) and path not in twins)
        serving = tuple(each for each in left.servers if each.problems or not each.surely_empty)
        return Reading(serving or left.servers, left.stray_problems)

    def original(self, servers: Sequence[Server]) -> Original | None:
        """The server of which all the others are mutations. Different servers have none: nobody may hand in
        several tries and get the best mark.
        """
        if len(servers) > _MOST_SERVERS:
            return None
        paths = [each.location.path for each in servers]
        shared = len(os.path.commonprefix(paths).rpartition("/")[0])  # noqa: RUF071  (cut at a slash)
        named = [bool(_SAYS_MUTANT.search(path[shared:])) for path in paths]
        report = cache(lambda rank: self._check(servers[rank]))
        for rank in sorted(range(len(servers)), key=lambda it: (paths[it].count("/"), len(paths[it]))):
            copies = [other for other in range(len(servers)) if other != rank]
            if named[rank] and not all(named):
                continue
            if all(
                self._near(servers[rank], servers[other])
                and report(other).score <= report(rank).score
                and (named[other] or _faults(report(rank)) <= _faults(report(other)))
                for other in copies
            ):
                broken = {rule for other in copies for rule in _broken(report(rank), report(other))}
                unnamed = tuple(paths[other] for other in copies if not named[other])
                return Original(servers[rank], tuple(sorted(broken)), unnamed)
        return None

    def _near(self, one: Server, other: Server) -> bool:
        """Files that the two share say nothing, and two servers of one file are no copies."""
        mine, theirs = (self._own_triples(*pair) for pair in ((one, other), (other, one)))
        changed, total = (mine - theirs).total() + (theirs - mine).total(), mine.total() + theirs.total()
        return total > 0 and changed <= min(_MOST_CHANGED, _LARGEST_SHARE * total)

    def _own_triples(self, server: Server, other: Server) -> Counter[tuple[str, ...]]:
        paths = {server.location.path, *(set(server.sources) - set(other.sources))} - {other.location.path}
        triples: Counter[tuple[str, ...]] = Counter()
        for path in paths:
            triples.update(self._triples(path))
        return triples


def _is_under(pattern: str, path: str) -> bool:
    return any(folder.match(pattern) for folder in Path(path).parents)


def _without(reading: Reading, is_aside: Callable[[str], bool]) -> Reading:
    servers = tuple(each for each in reading.servers if not is_aside(each.location.path))
    problems = tuple(each for each in reading.stray_problems if not is_aside(each.location.path))
    return Reading(servers, problems) if servers or problems else reading


def _faults(report: Report) -> Counter[str]:
    return Counter(finding.rule for finding in report.findings)


def _broken(original: Report, copy: Report) -> set[str]:
    """A tool renamed in camelCase is also a required tool that is absent, but that is only a consequence."""
    rules = set(_faults(copy) - _faults(original))
    return rules - {each.rule for each in copy.findings if each.subject.kind == "required"} or rules
