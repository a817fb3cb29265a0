"""Profiles: which rules run, and how much each weighs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from msgspec import field
from msgspec.structs import replace

from conformance.checking.kinds.presence import PrimitiveKind
from conformance.checking.rules import Rule, Score, Weight
from conformance.checking.wording import Lang
from conformance.languages import LanguageName
from conformance.model.errors import UsageError, unknown_choice
from conformance.model.results import Severity
from conformance.source.data import shipped
from conformance.source.records import Record, load_record


class Selection(Record, frozen=True):
    """How a profile uses one rule."""

    severity: Severity | None = None
    weight: Weight | None = None
    cap: Score | None = None
    case_caps: dict[str, Score] = field(default_factory=dict)
    case_severities: dict[str, Severity] = field(default_factory=dict)
    certain_only: bool = False
    options: dict[str, Any] = field(default_factory=dict)
    zero_without: PrimitiveKind | None = None  # a server that has none earns nothing on the rule

    def apply(self, rule: Rule) -> Rule:
        if self == Selection():  # a copy of the rule would be validated all over again
            return rule
        for case in self.case_caps:
            if case not in (cases := rule.check.cases):
                cause = unknown_choice("case", case, cases) if cases else "this rule has no cases"
                raise UsageError(f"rules.{rule.id}.case-caps: {cause}")
        return replace(
            rule,
            severity=self.severity or rule.severity,
            case_severities=({} if self.severity else rule.case_severities) | self.case_severities,
            weight=rule.weight if self.weight is None else self.weight,
            certain_only=self.certain_only or rule.certain_only,
            cap=rule.cap if self.cap is None else self.cap,
            case_caps=(rule.case_caps if self.cap is None else {}) | self.case_caps,
        )


class Profile(Record, frozen=True):
    """A set of rules, named after its file."""

    summary: dict[Lang, str]
    rules: dict[str, Selection] = field(default_factory=dict)
    extends: str | None = None
    languages: tuple[LanguageName, ...] = ()  # read even beside a server in another language
    strict_on_unread: bool | None = None  # whether --strict fails on a project whose SDK is not read


def profile_paths(own_folders: Sequence[Path] = ()) -> dict[str, Path]:
    folders = [folder / "profiles" for folder in (shipped("rules"), *own_folders)]
    return {path.stem: path for folder in folders for path in sorted(folder.glob("*.toml"))}


def profile_names(own_folders: Sequence[Path] = ()) -> list[str]:
    return sorted(profile_paths(own_folders))


def load_profile(name: str, own_folders: Sequence[Path] = (), heirs: tuple[str, ...] = ()) -> Profile:
    """With the rules of the profile that it extends."""
    paths = profile_paths(own_folders)
    origin = f"{paths[heirs[-1]]}: " if heirs else ""
    if name not in paths:
        raise UsageError(origin + unknown_choice("profile", name, paths))
    if name in heirs:
        raise UsageError(f"{origin}extends goes round in a circle")
    profile = load_record(paths[name], Profile)
    if profile.extends is None:
        return profile
    inherited = load_profile(profile.extends, own_folders, (*heirs, name))
    strict = inherited.strict_on_unread if profile.strict_on_unread is None else profile.strict_on_unread
    rules, languages = inherited.rules | profile.rules, (*inherited.languages, *profile.languages)
    return replace(profile, rules=rules, languages=languages, strict_on_unread=strict)
