"""Builds a student's server, and plays the trainer's suite against it. This runs their code."""

import math
import os
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from conformance.checking.settings import MAX_SCORE, Settings
from conformance.checking.translation import Words
from conformance.checking.wording import Lang
from conformance.grade.flags import flag
from conformance.grade.results import Flag, Run, Submission
from conformance.grade.scripted_suite import ScriptedSuite
from conformance.grade.student_code import allow_program, require_program, working_copy
from conformance.languages import has_manifest, is_package, is_source, leading
from conformance.model.errors import UsageError
from conformance.model.scorer import ScorerError
from conformance.mutation.outside.commands import split_command
from conformance.mutation.outside.process import run_command
from conformance.mutation.outside.scorer import BASELINE_SECONDS
from conformance.source.tree import Tree

_STARTING_RULE = "server-starts"
_NOBODY_PASSES = {
    "build": "warning: no server builds; try the command on your own server before handing out marks",
    "suite": "warning: no server passes a case; try the suite on your own server before handing out marks",
}


class ServerTrial(Struct, frozen=True, kw_only=True):
    build: tuple[str, ...] = ()
    build_timeout: float = BASELINE_SECONDS
    suite: ScriptedSuite | None = None
    dead_cap: float  # for a server that does not build, or passes no case
    suite_cap: float  # what the cap tends to as more cases pass

    @classmethod
    def prepared(
        cls,
        settings: Settings,
        *,
        build: str | None,
        timeout: float | None,
        suite: Path | None,
        suite_cap: float,
    ) -> "ServerTrial":
        """Refuses the trainer's own mistakes, which would cap every student."""
        words = [] if build is None else split_command(build, "the build")
        if build is not None:
            if not words:
                raise UsageError("the build's command is empty")
            require_program(words[0], "the build")
        if timeout is not None and not 0 < timeout < math.inf:
            raise UsageError(f"the time limit must be a positive number of seconds, not {timeout:g}")
        if not 0 <= suite_cap <= MAX_SCORE:
            raise UsageError(f"the suite's cap must be between 0 and {MAX_SCORE}, not {suite_cap:g}")
        rule = settings.rules.get(_STARTING_RULE)
        if rule is None or rule.cap is None:
            raise UsageError(
                f"--build and --suite take their cap from the rule {_STARTING_RULE}: switch it on"
            )
        return cls(
            build=tuple(words),
            build_timeout=timeout or BASELINE_SECONDS,
            suite=None if suite is None else ScriptedSuite.load(suite),
            dead_cap=rule.cap,
            suite_cap=suite_cap,
        )

    def applied(self, entry: Submission, project: Path, sources: Tree | None, lang: Lang) -> Submission:
        """With its runs and their flags, and the rules' score under their cap."""
        if not (entry.report and entry.report.servers and sources):
            return entry
        runs = self._runs(
            project, entry.report.servers[0].location.path, list(filter(is_source, sources.files))
        )
        cap = min((run.cap for run in runs if run.cap is not None), default=math.inf)
        parts = tuple(
            replace(part, score=cap) if part.kind == "rules" and (part.score or 0) > cap else part
            for part in entry.parts
        )
        return replace(entry, runs=runs, parts=parts, flags=(*entry.flags, *_flags(runs, lang)))

    @staticmethod
    def warn_if_nobody_passes(
        submissions: Sequence[Submission], warn: Callable[[str], None], lang: Lang
    ) -> None:
        """The likelier cause is then the trainer's machine or command."""
        for kind, message in _NOBODY_PASSES.items():
            runs = [run for each in submissions for run in each.runs if run.kind == kind]
            if len(runs) > 1 and not any(
                run.passed or any(case.earned for case in run.cases) for run in runs
            ):
                warn(Words(lang)(message))

    def _runs(self, project: Path, server_file: str, sources: Collection[str]) -> tuple[Run, ...]:
        """`server_file` and the server's `sources` are named from the project."""
        runs: list[Run] = []
        with working_copy(project) as copy:
            folder = _own_folder(copy, server_file, sources)
            if self.build:
                error = self._build_error(folder)
                runs.append(
                    Run(kind="build", passed=not error, error=error, cap=self.dead_cap if error else None)
                )
            if self.suite and all(run.passed for run in runs):
                runs.append(self._capped(self.suite.play(folder, (copy / server_file).relative_to(folder))))
        return tuple(runs)

    def _build_error(self, folder: Path) -> str:
        allow_program(self.build[0], folder)
        try:
            ended = run_command(self.build, self.build_timeout, folder)
        except ScorerError as error:
            return str(error)
        if ended.status is None:
            return f"stopped after {self.build_timeout:g} s"
        return ended.with_path_as(folder, os.curdir).summary if ended.status else ""

    def _capped(self, run: Run) -> Run:
        if run.passed:
            return run
        share = sum(case.earned for case in run.cases) / len(run.cases)
        lowest = min(self.dead_cap, self.suite_cap)
        return replace(run, cap=round(lowest + share * (self.suite_cap - lowest), 2))


def _own_folder(top: Path, server_file: str, sources: Collection[str]) -> Path:
    """A hand-in may hold other projects beside the server's, and the server's may have several modules."""
    above = [top / each for each in Path(server_file).parents]
    projects = [each for each in above if has_manifest(each, leading([server_file]))]
    whole = [each for each in projects if all((top / name).is_relative_to(each) for name in sources)]
    return [*whole, *projects, *(each for each in above if not is_package(each)), top][0]


def _flags(runs: Sequence[Run], lang: Lang) -> list[Flag]:
    return [
        flag("does-not-build", lang, Words(lang).message("mutate", run.error))
        if run.kind == "build"
        else flag("suite-failed", lang, *(case.name for case in run.cases if not case.earned))
        for run in runs
        if not run.passed
    ]
