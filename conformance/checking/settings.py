"""The settings of one run: a profile, changed by a configuration file, changed by flags."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from conformance.checking.config import ConfigFile, find_config, load_config
from conformance.checking.kinds.base import Requirements
from conformance.checking.kinds.presence import PrimitiveKind, Required
from conformance.checking.nested import configs_below
from conformance.checking.path_ignores import PathIgnore, can_be_waived
from conformance.checking.profiles import Selection, load_profile, profile_paths
from conformance.checking.profiles import profile_names as profile_names
from conformance.checking.rules import MAX_SCORE as MAX_SCORE
from conformance.checking.rules import Catalogue, Rule
from conformance.checking.wording import Lang
from conformance.languages import SECONDARY
from conformance.model.errors import UsageError, unknown_choice
from conformance.source.data import shipped
from conformance.source.patterns import Patterns, is_valid, malformed
from conformance.source.walk import Skips


class Settings(Struct, frozen=True, kw_only=True):
    profile: str
    rules: dict[str, Rule]  # the active ones, in order, with the profile's severities and weights
    required_tools: tuple[str, ...] = ()
    required: Requirements = Requirements()  # arguments, templates and prompts
    strict: bool = False
    strict_on_unread: bool = False  # `strict` also fails on a project whose SDK is not read
    min_score: float | None = None
    zero_without: dict[str, PrimitiveKind] = {}  # by rule id
    lang: Lang = "en"
    inactive: tuple[str, ...] = ()  # rules that exist, and do not run
    skips: Skips = Skips()
    suppressions: bool = True  # False: comments waive nothing
    edits: bool = False  # findings carry the edits that mend them
    for_student: bool = False  # advice names no option or command, since its reader cannot use them
    path_ignores: tuple[PathIgnore, ...] = ()
    baseline: Path | None = None
    operator_folders: tuple[Path, ...] = ()
    ignored_operators: tuple[str, ...] = ()  # changes that are not harmless under the project's own rules

    def distrusting(self) -> "Settings":
        """For sources whose author must not choose what is checked: no ignore file, comment or baseline."""
        return replace(
            self.without_waivers(), skips=replace(self.skips, ignore_files=False), for_student=True
        )

    def without_waivers(self) -> "Settings":
        return replace(self, suppressions=False, path_ignores=(), baseline=None)


class Flags(Struct, frozen=True, kw_only=True):
    """What the caller asked for. None, or nothing, leaves the choice to the configuration."""

    config: str | Path | bool = True  # a file; or whether to look for one
    baseline: str | Path | bool = True  # a file; or whether to use the configured one
    profile: str | None = None
    select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    required_tools: tuple[str, ...] = ()
    strict: bool | None = None
    min_score: float | None = None
    lang: Lang | None = None
    suppressions: bool = True
    edits: bool = False

    def config_path(self, path: str | Path) -> str | Path | None:
        found = find_config(path) if self.config is True else self.config
        return None if isinstance(found, bool) else found

    def config_for(self, path: str | Path) -> ConfigFile:
        found = self.config_path(path)
        return ConfigFile() if found is None else load_config(found)


class SettingsByPath:
    """Each path gets the configuration that is nearest to it. Each configuration is read once."""

    def __init__(self, flags: Flags) -> None:
        self._flags = flags
        self._by_config: dict[str | Path | None, tuple[ConfigFile, Settings]] = {}
        self._narrowed: dict[tuple[Path, ...], Settings] = {}
        self._below: list[Path] = []

    def of(self, path: str | Path) -> Settings:
        return self._read(self._flags.config_path(path))[1]

    def places(self, path: str | Path) -> list[tuple[str | Path, Settings]]:
        """The path, then each folder below it whose own configuration applies."""
        return list(self._places(path, self._flags.config_path(path), nested=False))

    def unread(self) -> list[Path]:
        """The configurations below those places that applied to none."""
        read = {each.path.resolve() for file, _ in self._by_config.values() for each in file.layers}
        return [each for each in dict.fromkeys(self._below) if each.resolve() not in read]

    def _places(
        self, path: str | Path, config: str | Path | None, nested: bool
    ) -> Iterator[tuple[str | Path, Settings]]:
        file, settings = self._read(config)
        below = [] if self._flags.config is False else configs_below(path, file, settings.skips)
        self._below += below
        if not below or not (nested or file.values.nested):
            yield path, settings
            return
        folders = {each.parent for each in below}
        apart = tuple(sorted(each for each in folders if folders.isdisjoint(each.parents)))
        narrowed = replace(settings, skips=replace(settings.skips, apart=apart))
        yield path, self._narrowed.setdefault((file.path, *apart), narrowed)
        for folder in apart:
            yield from self._places(folder, find_config(folder), nested=True)

    def _read(self, config: str | Path | None) -> tuple[ConfigFile, Settings]:
        if config not in self._by_config:
            file = ConfigFile() if config is None else load_config(config)
            self._by_config[config] = file, resolve(file, self._flags)
        return self._by_config[config]

    def combined(self) -> Settings:
        """For a report on all the paths so far: every rule that ran, and only the limits that all share."""
        every = [settings for _, settings in self._by_config.values()]
        first = every[0]
        rules = {rule_id: rule for each in reversed(every) for rule_id, rule in each.rules.items()}
        return replace(
            first,
            rules=first.rules | rules,
            zero_without={rule: kind for each in every for rule, kind in each.zero_without.items()},
            strict=all(each.strict for each in every),
            strict_on_unread=all(each.strict_on_unread for each in every),
            min_score=first.min_score if all(each.min_score == first.min_score for each in every) else None,
        )


def load_settings(
    profile: str = "default",
    *,
    required_tools: Iterable[str] = (),
    strict: bool = False,
    min_score: float | None = None,
    lang: Lang = "en",
) -> Settings:
    """Reads no configuration file."""
    tools = tuple(required_tools)
    flags = Flags(profile=profile, required_tools=tools, strict=strict, min_score=min_score, lang=lang)
    return resolve(ConfigFile(), flags)


def settings_for(path: str | Path, flags: Flags) -> Settings:
    return resolve(flags.config_for(path), flags)


def resolve(file: ConfigFile, flags: Flags) -> Settings:
    config = file.values
    if flags.min_score is not None and not 0 <= flags.min_score <= MAX_SCORE:
        raise UsageError(f"the minimum score must be between 0 and {MAX_SCORE}, not {flags.min_score:g}")
    tools = tuple(dict.fromkeys([*(flags.required_tools or config.require.tools), *config.require.arguments]))
    if not all(name.strip() for name in tools):
        raise UsageError("the name of a required tool is empty")
    profile = config.profile if flags.profile is None else flags.profile
    catalogue = catalogue_for(file)
    selections = _selections(profile, catalogue, file, flags)
    rules = {
        rule: as_configured(use.apply(catalogue.rule(rule, use.options)), file)
        for rule, use in selections.items()
    }
    checks_presence = any(isinstance(rule.check, Required) for rule in rules.values())
    # A flag that narrows one run may set the file's requirements aside; the file may not contradict itself.
    configured = config.require != Requirements() and not (flags.select or flags.ignore)
    if (flags.required_tools or configured) and not checks_presence:
        raise UsageError("something is required, but the rule required-primitives is switched off")
    named = load_profile(profile, own_folders(file))
    asked = tuple(it for it in SECONDARY if it in (*named.languages, *config.languages))
    return Settings(
        profile=profile,
        rules=rules,
        required_tools=tools,
        required=config.require,
        strict=config.strict if flags.strict is None else flags.strict,
        strict_on_unread=bool(named.strict_on_unread),
        min_score=config.min_score if flags.min_score is None else flags.min_score,
        zero_without={rule: use.zero_without for rule, use in selections.items() if use.zero_without},
        lang=flags.lang or config.lang,
        inactive=tuple(rule for rule in catalogue.ids if rule not in selections),
        skips=replace(_skips(file), languages=asked or None),
        suppressions=flags.suppressions,
        edits=flags.edits,
        path_ignores=tuple(_path_ignores(file, catalogue)),
        baseline=_baseline(file, flags),
        operator_folders=tuple(map(file.beside, config.operator_folders)),
        ignored_operators=config.ignore_operators,
    )


def own_folders(file: ConfigFile) -> list[Path]:
    folders = [file.beside(name) for name in file.values.rule_folders]
    for folder in folders:
        if not folder.is_dir():
            raise file.error("rule-folders", f"no such folder: {folder}")
    return folders


def catalogue_for(file: ConfigFile) -> Catalogue:
    """The shipped rules and the project's own, with the configured options."""
    config, catalogue = file.values, Catalogue(shipped("rules"), *own_folders(file))
    for layer in file.layers:
        own = layer.values
        named = {
            "select": own.select or (),
            "extend-select": own.extend_select,
            "ignore": own.ignore,
            "per-path-ignores": [rule for rules in own.per_path_ignores.values() for rule in rules],
            "rules": tuple(own.rules),
        }
        for key, ids in named.items():
            if message := _mistyped(ids, catalogue):
                raise layer.error(key, message)
    for rule, change in config.rules.items():
        catalogue.change_options(rule, change.options, change.extend_options, f"{file.path}: rules.{rule}")
    return catalogue


def as_configured(rule: Rule, file: ConfigFile) -> Rule:
    change = file.values.rules.get(rule.id)
    return (
        Selection(
            severity=change.severity, weight=change.weight, cap=change.cap, case_caps=change.case_caps
        ).apply(rule)
        if change
        else rule
    )


def profile_selections(name: str, catalogue: Catalogue, file: ConfigFile) -> dict[str, Selection]:
    """The rules of a profile under a configuration. Own rules join every shipped profile."""
    config, folders = file.values, own_folders(file)
    listed, path = load_profile(name, folders).rules, profile_paths(folders)[name]
    if message := _mistyped(listed, catalogue):
        raise UsageError(f"{path}: {message}")
    own = catalogue.own_ids if path == profile_paths().get(name) else []
    chosen = [*([*listed, *own] if config.select is None else config.select), *config.extend_select]
    return {rule: listed.get(rule, Selection()) for rule in chosen if rule not in config.ignore}


def _selections(profile: str, catalogue: Catalogue, file: ConfigFile, flags: Flags) -> dict[str, Selection]:
    if message := _mistyped([*flags.select, *flags.ignore], catalogue):
        raise UsageError(message)
    if flags.profile is None and profile not in (names := profile_paths(own_folders(file))):
        raise file.error("profile", unknown_choice("profile", profile, names))
    if flags.select:
        file = replace(file, values=replace(file.values, select=flags.select, extend_select=(), ignore=()))
    chosen = profile_selections(profile, catalogue, file)
    selections = {rule: use for rule, use in chosen.items() if rule not in flags.ignore}
    if not selections:
        raise UsageError("no rule is left to run")
    return selections


def _mistyped(ids: Iterable[str], catalogue: Catalogue) -> str | None:
    return next(
        (unknown_choice("rule", each, catalogue.ids) for each in ids if each not in catalogue.ids), None
    )


def _skips(file: ConfigFile) -> Skips:
    for layer in file.layers:
        if (pattern := malformed(layer.values.exclude)) is not None:
            raise layer.error("exclude", f"'{pattern}' is not a valid pattern")
    *extended, own = file.layers
    return Skips(
        exclude=own.values.exclude,
        base=file.path.parent,
        inherited=tuple(Patterns(it.values.exclude, (it.path.parent, file.path.parent)) for it in extended),
        max_file_size=file.values.max_file_size,
        max_files=file.values.max_files,
    )


def _path_ignores(file: ConfigFile, catalogue: Catalogue) -> Iterator[PathIgnore]:
    for layer in file.layers:
        for pattern, rules in layer.values.per_path_ignores.items():
            if pattern.startswith("!") or not is_valid(pattern):
                raise layer.error("per-path-ignores", f"'{pattern}' is not a valid pattern")
            for rule in rules:
                if not can_be_waived(catalogue.rule(rule)):
                    raise layer.error("per-path-ignores", f"a finding of {rule} cannot be ignored by path")
            yield PathIgnore(Patterns((pattern,), (layer.path.parent, file.path.parent)), rules)


def _baseline(file: ConfigFile, flags: Flags) -> Path | None:
    if not isinstance(flags.baseline, bool):
        return Path(flags.baseline)
    return file.beside(file.values.baseline) if flags.baseline and file.values.baseline else None
