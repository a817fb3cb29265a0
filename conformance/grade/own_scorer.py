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
        return replace(self, command=command, reference=self.reference.absolute())


def mark_scorer(trial: ScorerTrial, project: Path, settings: Settings) -> Part:
    settings = replace(
        settings,
        operator_folders=tuple(each.absolute() for each in settings.operator_folders),
        skips=replace(settings.skips, base=settings.skips.base.absolute()),
    )
    allow_program(split_command(trial.command.line, "the scorer")[0], project)
    try:
        with chdir(project), without_secrets():
            proof = mutate_path(trial.reference, settings, scorer=trial.command, sample=trial.sample)
    except UsageError as error:
        if not isinstance(error.__cause__, ScorerError):
            raise
        cause = str(error.__cause__).replace(str(project), ".")
        return Part(kind="scorer", weight=trial.weight, score=0.0, note=cause)
    return _part(proof, trial.weight, settings)


def _part(proof: Proof, weight: float, settings: Settings) -> Part:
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
    if proof.sample and proof.sample.size < proof.sample.total and not harmless:
        raise UsageError("the sample holds no harmless edit, so any red would pass for a catch; enlarge it")
    if harmless:
        earned *= harmless.count("quiet") / len(harmless)
        name = Words(settings.lang)("harmless edits")
        details.append(Detail(name=name, earned=harmless.count("quiet"), possible=len(harmless)))
    score = round(MAX_SCORE * earned / total, 2)
    return Part(kind="scorer", weight=weight, score=score, details=tuple(details))
