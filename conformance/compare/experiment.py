"""The experiment file. All of it is checked here, before anything is sent or run."""

import os
import shutil
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct
from msgspec.structs import replace

from conformance.checking.config import ConfigFile, load_config
from conformance.checking.settings import Flags, Settings, resolve
from conformance.compare.dataset import Case, load_cases, read_text
from conformance.compare.syntax import Syntax, syntax_named
from conformance.compare.templates import fields_in, fill, require_field
from conformance.judge import Rubric, load_rubric
from conformance.llm import Message, Request
from conformance.model.errors import UsageError, unknown_choice
from conformance.source.records import Record, load_record

Words = Annotated[str, Meta(pattern=r"\S")]
Count = Annotated[int, Meta(ge=1, le=1000)]
Command = Annotated[tuple[str, ...], Meta(min_length=1)]
Seconds = Annotated[float, Meta(gt=0, le=86_400)]
ScorerName = Literal["rules", "syntax", "command", "judge"]
_SCORER_KEYS = {
    "judge": ("rubric", "model"),
    "syntax": ("syntax",),
    "command": ("command", "prints_score", "timeout"),
}
_PROMPT_KEYS = ("system", "system_file", "skills", "model", "max_tokens")
_DEFAULT_TIMEOUT = 600.0


class Variant(Record, frozen=True, kw_only=True):
    """Once loaded, `prompt`, `system` and `skills` hold the texts of the files that were named."""

    name: Words
    prompt: Words | None = None
    prompt_file: Words | None = None
    system: str | None = None
    system_file: Words | None = None
    skills: tuple[Words, ...] = ()
    model: Words | None = None
    max_tokens: Annotated[int, Meta(ge=1)] | None = None
    command: Command | None = None
    timeout: Seconds | None = None
    folders: Words | None = None

    @property
    def kind(self) -> Literal["prompt", "command", "folders"]:
        return "command" if self.command else "folders" if self.folders else "prompt"

    @property
    def seconds(self) -> float:
        return self.timeout or _DEFAULT_TIMEOUT


class Scorer(Record, frozen=True, kw_only=True):
    use: Literal[ScorerName, "both"] | Annotated[tuple[ScorerName, ...], Meta(min_length=1)] = "rules"
    profile: Words | None = None
    config: Words | None = None
    rubric: Words | None = None
    model: Words | None = None
    syntax: Words | None = None
    command: Command | None = None
    prints_score: bool = False
    timeout: Seconds | None = None

    @property
    def used(self) -> tuple[str, ...]:
        if isinstance(self.use, str):
            return ("rules", "judge") if self.use == "both" else (self.use,)
        return tuple(name for name in get_args(ScorerName) if name in self.use)

    @property
    def name(self) -> str:
        return "both" if self.used == ("rules", "judge") else "+".join(self.used)

    @property
    def seconds(self) -> float:
        return self.timeout or _DEFAULT_TIMEOUT

    def syntax_for(self, case: Case) -> Syntax:
        return syntax_named(fill(self.syntax or "", case.fields))


class ExperimentFile(Record, frozen=True, kw_only=True):
    name: Words | None = None
    note: Words | None = None
    dataset: Words
    repeats: Count = 3
    code_only: bool = False
    breakdown: tuple[Words, ...] = ()
    scorer: Scorer = Scorer()
    variants: Annotated[tuple[Variant, ...], Meta(min_length=2)]


class Job(Struct, frozen=True):
    """One generation to make."""

    variant: Variant
    case: Case
    repeat: int
    home: Path  # the experiment's folder

    def request(self) -> Request:
        variant, fields = self.variant, self.case.fields
        system = "\n\n".join(filter(None, [fill(variant.system or "", fields), *variant.skills]))
        message = Message("user", fill(variant.prompt or "", fields))
        return Request(system, (message,), max_tokens=variant.max_tokens or Request.max_tokens)

    def arguments(self, output: str) -> list[str]:
        return self.filled(self.variant.command or (), output=output)

    def filled(self, command: Sequence[str], *, output: str = "", **paths: str) -> list[str]:
        fields = self.case.fields | {"repeat": self.repeat, "here": str(self.home), "output": output} | paths
        program, *rest = (fill(argument, fields) for argument in command)
        return [str(self.home / program) if Path(program).name != program else program, *rest]

    def scorer_arguments(self, scorer: Scorer) -> list[str]:
        """Without the paths that differ at each run."""
        return self.filled(scorer.command or (), reply="", code="")

    def named_files(self, arguments: Sequence[str]) -> list[Path]:
        """What a command names under the experiment's folder, such as its script or a skill."""
        prefix = f"{self.home}/"
        names = (word.partition(prefix)[2] for word in arguments)
        return [self.home / name for name in names if name and os.path.exists(self.home / name)]  # noqa: PTH110

    def prepared(self) -> Path:
        return self.home / fill(self.variant.folders or "", self.case.fields | {"repeat": self.repeat})


class Experiment(Struct, frozen=True, kw_only=True):
    name: str
    note: str | None
    repeats: int
    code_only: bool
    breakdown: tuple[str, ...]
    scorer: Scorer
    rubric: Rubric | None
    settings: dict[tuple[str, ...], Settings]  # by a case's required tools
    variants: tuple[Variant, ...]
    cases: tuple[Case, ...]
    jobs: tuple[Job, ...]
    files: tuple[Path, ...] = ()  # the dataset, and the texts of the variants


def load_experiment(path: Path) -> Experiment:
    file = load_record(path, ExperimentFile)
    try:
        return _loaded(file, path)
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None


def _loaded(file: ExperimentFile, path: Path) -> Experiment:
    home = path.absolute().parent
    cases = load_cases(path.parent / file.dataset)
    for name, count in Counter(variant.name for variant in file.variants).items():
        if count > 1:
            raise UsageError(f"more than one variant is named '{name}'")
    known = {field for case in cases for field in case.fields}
    for field in file.breakdown:
        if field not in known:
            raise UsageError(f"{unknown_choice('field', field, known)} (in breakdown)")
    variants = tuple(_with_texts(variant, path.parent, known) for variant in file.variants)
    # Variants alternate, so that a run cut short, or a bad hour at the provider, weighs on all alike.
    jobs = tuple(
        Job(variant, case, repeat, home)
        for case in cases
        for repeat in range(1, file.repeats + 1)
        for variant in variants
        if repeat == 1 or not variant.folders or "repeat" in fields_in(variant.folders)
    )
    _check_scorer(file.scorer)
    rubric = _rubric(file.scorer, path.parent)
    for job in jobs:
        if job.repeat == 1:
            _rehearse(job, rubric)
            _rehearse_scorer(job, file.scorer)
    texts = (name for each in file.variants for name in (each.prompt_file, each.system_file, *each.skills))
    return Experiment(
        files=tuple(path.parent / name for name in (file.dataset, *texts) if name),
        name=file.name or path.stem,
        note=file.note,
        repeats=file.repeats,
        code_only=file.code_only,
        breakdown=tuple(dict.fromkeys(file.breakdown)),
        scorer=file.scorer,
        rubric=rubric,
        settings=_settings(file.scorer, cases, path.parent),
        variants=variants,
        cases=cases,
        jobs=jobs,
    )


def _with_texts(variant: Variant, home: Path, fields: set[str]) -> Variant:
    def refuse(cause: str) -> UsageError:
        return UsageError(f"variant '{variant.name}': {cause}")

    if sum(map(bool, (variant.prompt, variant.prompt_file, variant.command, variant.folders))) != 1:
        raise refuse("give exactly one of prompt, prompt-file, command and folders")
    if variant.system is not None and variant.system_file:
        raise refuse("system and system-file do not go together")
    for key in _PROMPT_KEYS:
        if variant.kind != "prompt" and getattr(variant, key):
            raise refuse(f"'{key.replace('_', '-')}' goes with a prompt only")
    if variant.timeout and not variant.command:
        raise refuse("'timeout' goes with a command only; for a model, set LLM_TIMEOUT")
    if variant.folders and not fields_in(variant.folders) - {"repeat"}:
        raise refuse("'folders' must name a folder for each case, as in \"out/{{id}}/{{repeat}}\"")
    if variant.command and fields_in(variant.command[0]) - {"here"}:
        raise refuse("the first word of 'command' is the program, which a case may not choose")
    loaded = replace(
        variant,
        prompt=read_text(home / variant.prompt_file) if variant.prompt_file else variant.prompt,
        system=read_text(home / variant.system_file) if variant.system_file else variant.system,
        skills=tuple(read_text(home / name) for name in variant.skills),
    )
    if loaded.kind == "prompt" and (loaded.prompt or "").strip():
        try:
            require_field((loaded.prompt or "", loaded.system or ""), fields)
        except UsageError as error:
            raise refuse(str(error)) from None
    return loaded


def _rehearse(job: Job, rubric: Rubric | None) -> None:
    try:
        fill(rubric.task if rubric else "", job.case.fields)
        if job.variant.kind == "prompt":
            if not job.request().messages[0].text.strip():
                raise UsageError("the prompt is empty")
        elif any(
            "\0" in word for word in (job.arguments("") if job.variant.command else [str(job.prepared())])
        ):
            raise UsageError("a path or an argument cannot hold a NUL character")
    except UsageError as error:
        raise UsageError(f"variant '{job.variant.name}', case '{job.case.id}': {error}") from None


def _check_scorer(scorer: Scorer) -> None:
    for name, keys in _SCORER_KEYS.items():
        for key in keys:
            if getattr(scorer, key) and name not in scorer.used:
                raise UsageError(f"scorer: '{key.replace('_', '-')}' needs \"{name}\" in 'use'")
    if "syntax" in scorer.used and not scorer.syntax:
        raise UsageError('scorer: say which syntax, as in syntax = "json" or syntax = "{{type}}"')
    if "command" in scorer.used and not scorer.command:
        raise UsageError('scorer: say which command, as in command = ["{{here}}/score.sh", "{{reply}}"]')
    if scorer.command and fields_in(scorer.command[0]) - {"here"}:
        raise UsageError("scorer: the first word of 'command' is the program, which a case may not choose")


def _rehearse_scorer(job: Job, scorer: Scorer) -> None:
    try:
        if scorer.syntax:
            scorer.syntax_for(job.case)
        if scorer.command and any("\0" in word for word in job.scorer_arguments(scorer)):
            raise UsageError("an argument cannot hold a NUL character")
    except UsageError as error:
        raise UsageError(f"scorer, case '{job.case.id}': {error}") from None


def check_program(program: str, owner: str) -> None:
    if not shutil.which(program):
        raise UsageError(f"{owner}: '{program}' is not a program that can be run")


def _rubric(scorer: Scorer, home: Path) -> Rubric | None:
    if "judge" not in scorer.used:
        return None
    name = scorer.rubric or "workshop"
    return load_rubric(home / name if Path(name).suffix or Path(name).name != name else name)


def _settings(scorer: Scorer, cases: tuple[Case, ...], home: Path) -> dict[tuple[str, ...], Settings]:
    config = load_config(home / scorer.config) if scorer.config else ConfigFile()
    return {
        tools: resolve(config, Flags(profile=scorer.profile, required_tools=tools)).distrusting()
        for tools in {case.required_tools for case in cases}
    }
