"""Marks a student's scorer by the defects that it catches in the trainer's server. This runs their code."""

from contextlib import chdir
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from conformance.checking.engine import read_listing
from conformance.checking.isolation import isolated
from conformance.checking.settings import MAX_SCORE, Settings
from conformance.checking.translation import Words
from conformance.grade.results import Detail, Part
from conformance.grade.student_code import allow_program, require_program, without_secrets
from conformance.grade.unpacking import Project
from conformance.languages import is_test
from conformance.model.errors import UsageError
from conformance.model.scorer import ScorerError
from conformance.mutation.outside.commands import split_command
from conformance.mutation.outside.mapping import load_mapping
from conformance.mutation.outside.scorer import Command, CommandScorer
from conformance.mutation.proof import Proof
from conformance.mutation.run import mutate_path


class ScorerTrial(Struct, frozen=True, kw_only=True):
    command: Command
    reference: Path
    weight: float
    sample: int | None = None
    folder: str | None = None  # a pattern for where each scorer starts
    operators: tuple[str, ...] = ()  # none: all
    answer_key: Path | None = None  # the folder of the trainer's own scorer
    ranks: frozenset[int] | None = None  # the trials that the answer key gets right

    def prepared(self, settings: Settings) -> "ScorerTrial":
        """Refuses the trainer's own mistakes, which would cost every student the part."""
        CommandScorer(self.command, ())
        require_program(split_command(self.command.line, "the scorer")[0], "the scorers")
        if not isolated(read_listing, self.reference, settings).servers:
            raise UsageError(f"{self.reference}: the reference server does not parse")
        mapping = self.command.mapping
        if mapping is not None:
            load_mapping(mapping)
            mapping = Path(mapping).absolute() if Path(mapping).is_file() else mapping
        command = replace(self.command, mapping=mapping)
        if self.folder is not None and (Path(self.folder).is_absolute() or not Path(self.folder).parts):
            raise UsageError(f"'{self.folder}' is no pattern for a folder inside a submission")
        trial = replace(self, command=command, reference=self.reference.absolute())
        return replace(trial, ranks=_taught(trial, self.answer_key, settings)) if self.answer_key else trial


def _taught(trial: ScorerTrial, key: Path, settings: Settings) -> frozenset[int]:
    """Students are asked for no more than the trainer's own scorer can do."""
    if not key.is_dir():
        raise UsageError(f"{key}: no such folder for the answer key")
    try:
        proof = _proof(trial, key, settings)
    except UsageError as error:
        raise UsageError(f"the answer key could not be tried: {error}") from None
    _require_harmless(proof, trial)
    outcomes = [each.outcome for each in proof.trials]
    if "caught" not in outcomes:
        raise UsageError("the answer key catches no defect")
    if "quiet" not in outcomes:
        raise UsageError(
            "the answer key accepts no harmless edit of those tried, so any red would pass for a catch; "
            "enlarge --scorer-sample, or name one that it accepts with --scorer-operator"
        )
    return frozenset(rank for rank, outcome in enumerate(outcomes) if outcome in ("caught", "quiet"))


def mark_scorer(trial: ScorerTrial, project: Project, settings: Settings) -> Part:
    folder = _starting_folder(project, trial.folder)
    try:
        proof = _proof(trial, folder, settings)
    except UsageError as error:
        if not isinstance(error.__cause__, ScorerError):
            raise
        cause = str(error.__cause__).replace(str(folder), ".")
        # The student reads this, and cannot change the limit.
        note = Words(settings.lang).message("mutate", cause.removesuffix("; --timeout sets the limit"))
        return Part(kind="scorer", weight=trial.weight, score=0.0, note=note)
    return _part(proof, trial, settings)


def _starting_folder(project: Project, pattern: str | None) -> Path:
    """Of those that match, one that holds tests comes first, and then the nearest to the top."""

    def preference(folder: Path) -> tuple[bool, int, Path]:
        has_tests = any(is_test(path.relative_to(folder).as_posix()) for path in folder.rglob("*"))
        return not has_tests, len(folder.parts), folder

    if pattern is None:
        return project.root
    found = (path for path in project.top.rglob("*") if path.relative_to(project.top).match(pattern))
    return min(filter(Path.is_dir, found), key=preference, default=project.root)


def _proof(trial: ScorerTrial, folder: Path, settings: Settings) -> Proof:
    settings = replace(
        settings,
        operator_folders=tuple(each.absolute() for each in settings.operator_folders),
        skips=replace(settings.skips, base=settings.skips.base.absolute()),
    )
    allow_program(split_command(trial.command.line, "the scorer")[0], folder)
    with chdir(folder), without_secrets():
        return mutate_path(
            trial.reference,
            settings,
            scorer=trial.command,
            operator_ids=trial.operators,
            sample=trial.sample,
            ranks=trial.ranks,
        )


def _require_harmless(proof: Proof, asked: ScorerTrial) -> None:
    if any(each.mutant.operator.kind == "harmless" and each.outcome != "invalid" for each in proof.trials):
        return
    if proof.sample and proof.sample.size < proof.sample.total:
        raise UsageError("the sample holds no harmless edit, so any red would pass for a catch; enlarge it")
    if asked.operators:
        raise UsageError("the operators make no harmless edit, so any red would pass for a catch; add one")


def _part(proof: Proof, asked: ScorerTrial, settings: Settings) -> Part:
    """Catches count as far as harmless edits leave the scorer quiet: red at any change is no skill."""
    valid = [trial for trial in proof.trials if trial.outcome != "invalid"]
    details, total, earned = [], 0.0, 0.0
    for rule in proof.rules:
        tried = sum(trial.mutant.operator.rule == rule.id for trial in valid)
        if tried:
            points = settings.rules[rule.id].points if rule.id in settings.rules else 1.0
            total, earned = total + points, earned + points * rule.caught / tried
            details.append(Detail(name=rule.id, earned=rule.caught, possible=tried))
    if not total:
        raise UsageError("no defect could be injected in the reference server; take a larger sample")
    harmless = [trial.outcome for trial in valid if trial.mutant.operator.kind == "harmless"]
    _require_harmless(proof, asked)
    if harmless:
        earned *= harmless.count("quiet") / len(harmless)
        name = Words(settings.lang)("harmless edits")
        details.append(Detail(name=name, earned=harmless.count("quiet"), possible=len(harmless)))
    score = round(MAX_SCORE * earned / total, 2)
    return Part(kind="scorer", weight=asked.weight, score=score, details=tuple(details))
