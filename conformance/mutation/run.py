"""The whole job of `mutate`, from a path to a proof. It prints nothing."""

import time
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import closing, nullcontext
from pathlib import Path

from msgspec.structs import replace

from conformance.checking import Settings, read_path
from conformance.checking.engine import check_sources
from conformance.checking.isolation import isolated
from conformance.model.errors import UsageError
from conformance.model.facts import Reading
from conformance.model.scorer import Scorer
from conformance.mutation import claims
from conformance.mutation.evidence import EvidenceFolder
from conformance.mutation.interrupts import watching_signals
from conformance.mutation.jobs import Bench, attempts, processes_worth_starting
from conformance.mutation.operators import Operator, load_operators
from conformance.mutation.outside.mapping import load_mapping
from conformance.mutation.outside.scorer import Command, CommandScorer
from conformance.mutation.plan import Mutant
from conformance.mutation.proof import Proof, Sample, conclude, score_baseline
from conformance.mutation.rule_scorer import RuleScorer
from conformance.mutation.sampling import split_sample
from conformance.mutation.sharing import Sharing
from conformance.mutation.trial import Trial
from conformance.source.tree import Tree
from conformance.source.walk import Skips


def _ignore(*told: object) -> None:
    pass


def mutate_path(
    path: str | Path,
    settings: Settings,
    *,
    scorer: Scorer[Tree] | Command | None = None,
    operator_folders: Iterable[str | Path] = (),
    operator_ids: Sequence[str] = (),
    sample: int | None = None,
    seed: int = 0,
    ranks: Collection[int] | None = None,
    jobs: int | None = 1,
    keep: str | Path | None = None,
    progress: Callable[[int, int], None] = _ignore,
    warn: Callable[[str], None] = _ignore,
) -> Proof:
    """Puts a scorer on trial on the servers under a path. By default, it is the rules of the settings.

    `jobs=None` uses as many processes as pay for our own rules, and one job for any other scorer. With more,
    a scorer object is called from several threads. `progress` is told how many mutants are done, of how many.
    `ranks` repeats only some trials of an earlier run with the same arguments.
    """
    for name, number in (("sample's size", sample), ("number of jobs", jobs)):
        if number is not None and number < 1:
            raise UsageError(f"the {name} must be at least 1, not {number}")
    # The rules are on trial, not the findings that the project has accepted.
    settings = settings.without_waivers()
    shipped = load_operators()
    added = claims.load_added_operators([*settings.operator_folders, *operator_folders], shipped)
    # Only our own findings say enough to share a copy, and evidence must be about one mutant.
    shares = scorer is None and keep is None
    if isinstance(scorer, Command):
        scorer = _command_scorer(scorer, settings, added, jobs or 1, warn)
        jobs = scorer.jobs
    elif scorer is None:
        scorer = RuleScorer(settings, summarises=keep is not None)
    aimed_at = (each.rule for each in added if each.rule)
    claims.warn_of_untried(aimed_at, scorer.rules, "this scorer", settings, warn)
    claims.refuse_unknown_rules(added, scorer.rules, settings)
    wanted = claims.without_ignored([*shipped, *added], settings, warn)
    operators = [operator for operator in wanted if operator.concerns(scorer.rules)]
    if operator_ids:
        operators = claims.chosen(operator_ids, [*shipped, *added], scorer.rules)

    started = time.perf_counter()
    skips = isolated(_vetted, path, settings)
    one_check = time.perf_counter() - started
    tree, reading = read_path(path, replace(settings, skips=skips), agents=True)
    for problem in reading.stray_problems:
        place = f"{problem.location.path}:{problem.location.line}:{problem.location.column}"
        warn(f"{place}: not mutated, as it is not valid: {problem.detail}")
    evidence = None if keep is None else EvidenceFolder(Path(keep), tree)
    mutants = claims.plan(tree, reading, settings, operators)
    claims.refuse_unplaced(operator_ids, mutants)
    taken, left_out = split_sample(mutants, sample or len(mutants), seed)
    if ranks is not None:
        taken = [mutant for rank, mutant in enumerate(taken) if rank in ranks]
    # A harmless edit tries every rule; chosen defects say nothing of the rules that they do not aim at.
    targets = {operator.rule for operator in operators}
    rules = [rule for rule in scorer.rules if not operator_ids or targets & {rule, None}]
    with watching_signals(), evidence or nullcontext():
        progress(0, len(taken))
        bench = _bench(tree, reading, scorer, taken, shares=shares, keeps=evidence is not None)
        trials = _try_all(bench, jobs, one_check, evidence, progress)
    return replace(
        conclude(tree, scorer, operators, trials, strict=settings.strict, left_out=left_out, rules=rules),
        unclaimed=tuple(rule for rule in settings.rules if rule not in scorer.rules),
        sample=None if sample is None else Sample(size=len(taken), total=len(mutants), seed=seed),
        mark=bench.baseline.mark,
    )


def _vetted(path: str | Path, settings: Settings) -> Skips:
    """Run in a worker: what must be skipped for this process to read the path unharmed."""
    tree, reading = read_path(path, settings, agents=True)
    check_sources(tree, settings, reading=reading)
    return settings.skips


def _command_scorer(
    command: Command, settings: Settings, added: Sequence[Operator], jobs: int, warn: Callable[[str], None]
) -> CommandScorer:
    mapping = None if command.mapping is None else load_mapping(command.mapping)
    scorer = CommandScorer(command, claims.claimed_by_command(settings, mapping, added, warn), mapping, jobs)
    if scorer.jobs < jobs:
        warn("one job at a time, as reports at a fixed path would collide; have them written under {}")
    return scorer


def _bench(
    tree: Tree,
    reading: Reading,
    scorer: Scorer[Tree],
    mutants: Sequence[Mutant],
    *,
    shares: bool,
    keeps: bool,
) -> Bench:
    if not (shares and isinstance(scorer, RuleScorer)):
        baseline = score_baseline(tree, scorer)
        return Bench(tree=tree, scorer=scorer, baseline=baseline, mutants=mutants, restores=keeps)
    seen = scorer.examine(tree, reading)
    sharing = Sharing(tree, scorer, seen)
    return Bench(tree=tree, scorer=scorer, baseline=seen.scoring, mutants=mutants, sharing=sharing)


def _try_all(
    bench: Bench,
    jobs: int | None,
    one_check: float,
    evidence: EvidenceFolder | None,
    progress: Callable[[int, int], None],
) -> list[Trial]:
    computes = isinstance(bench.scorer, RuleScorer)
    if jobs is None:
        jobs = processes_worth_starting(one_check * len(bench.groups)) if computes else 1
    if evidence:
        evidence.keep_baseline(bench.baseline)
    trials = []
    with closing(attempts(bench, jobs, processes=computes)) as results:
        for number, attempt in enumerate(results, 1):
            trials.append(attempt.trial)
            if evidence:
                evidence.keep(number, attempt)
            progress(number, len(bench.mutants))
    return trials
