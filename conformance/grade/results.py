"""What grading gives."""

from typing import Literal

from msgspec import Struct

from conformance.checking.settings import Settings
from conformance.checking.wording import Lang
from conformance.model.results import Report

PartKind = Literal["rules", "scorer", "judge"]
RunKind = Literal["build", "suite"]
KeptState = Literal["red-then-green", "never-green", "wrong-test", "never-red", "no-mutation", "no-report"]
FlagKind = Literal[
    "does-not-build",  # the trainer's build command failed: the score is capped
    "suite-failed",  # cases of the trainer's suite failed: the score is capped
    "several-servers",  # nothing says which one to mark: no mark
    "judge-error",  # no mark
    "scorer-error",  # the student's scorer earns nothing
    "judge-evidence",  # points without a true quote, a disqualification, or runs that disagree
    "undecided",  # values that could not be worked out earned nothing
    "copy",  # another student's server is the same, apart from names, comments and layout
    "mutated-copy",  # servers that were taken for mutated copies, by their content alone
    "kept-reports",  # they do not show the right test red, then green
    "scorer-alone",  # no server was marked
    "same-name",  # another student has this name
    "left-out",  # links, or files that could not be unpacked
    "hidden-code",  # sources in a folder that a check skips
]


class Flag(Struct, frozen=True):
    """Something that the trainer should look at."""

    kind: FlagKind
    message: str  # a whole statement, in the language of the grades


class Detail(Struct, frozen=True, kw_only=True):
    """One line of a part: a rule that the student's scorer was tried on, or a dimension of the rubric."""

    name: str
    earned: float
    possible: float
    note: str = ""
    quotes: tuple[str, ...] = ()


class Part(Struct, frozen=True, kw_only=True):
    kind: PartKind
    weight: float  # its share of the mark; the parts' weights add up to 1
    score: float | None  # out of 10; None when it could not be worked out
    details: tuple[Detail, ...] = ()  # none for the rules: see the submission's report
    note: str = ""  # why it earns nothing, is capped, or has no score


class Run(Struct, frozen=True, kw_only=True):
    """What the trainer's build command, or the trainer's suite, gave on a student's server."""

    kind: RunKind
    passed: bool
    error: str = ""  # the build's own words
    cases: tuple[Detail, ...] = ()  # each earns 1 of 1, or 0 with the reason as its note
    cap: float | None = None  # the best score, out of 10, that the failure leaves


class KeptReports(Struct, frozen=True, kw_only=True):
    """What the test reports in a submission show of its mutation. No mark depends on it."""

    state: KeptState
    message: str  # in the language of the grades
    test: str = ""  # the one that is red
    red: str = ""  # the paths of two reports
    green: str = ""


class Submission(Struct, frozen=True, kw_only=True):
    """A graded submission has no score when one of its parts has none; a flag then says why."""

    name: str  # unique in the class
    moodle_id: str | None = None  # digits
    status: Literal["graded", "unreadable"]
    cause: str | None = None  # why it is unreadable
    score: float | None = None  # out of 10
    mark: float | None = None  # on the scale
    flags: tuple[Flag, ...] = ()
    report: Report | None = None  # its paths start from the student's project; no server if unreadable
    parts: tuple[Part, ...] = ()
    kept_reports: KeptReports | None = None  # None: it holds neither a mutated copy nor a red report
    runs: tuple[Run, ...] = ()  # the build, then the suite unless the build failed


class Grades(Struct, frozen=True, kw_only=True):
    submissions: tuple[Submission, ...]  # in the order of their names
    scale: float
    profile: str
    lang: Lang
    settings: Settings

    @property
    def exit_status(self) -> Literal[0, 1]:
        """Low marks are no failure; a submission left without a mark is."""
        return 1 if any(each.mark is None for each in self.submissions) else 0
