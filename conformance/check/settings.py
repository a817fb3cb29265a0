"""Profiles, and the settings of one run."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from conformance.check.kinds.presence import PrimitiveKind
from conformance.check.rules import Catalogue, Rule, Weight
from conformance.check.wording import Lang
from conformance.model.errors import UsageError, unknown_choice
from conformance.model.results import Severity
from conformance.source.data import shipped
from conformance.source.records import Record, load_record

MAX_SCORE = 10


class Selection(Record, frozen=True):
    """How a profile uses one rule."""

    severity: Severity | None = None
    weight: Weight | None = None
    zero_without: PrimitiveKind | None = None  # a server that has none earns nothing on the rule

    def apply(self, rule: Rule) -> Rule:
        weight = rule.weight if self.weight is None else self.weight
        return replace(rule, severity=self.severity or rule.severity, weight=weight)


class Profile(Record, frozen=True):
    summary: dict[Lang, str]
    rules: dict[str, Selection]


class Settings(Struct, frozen=True, kw_only=True):
    profile: str
    rules: dict[str, Rule]  # the active ones, in order, with the profile's severities and weights
    required_tools: tuple[str, ...] = ()
    strict: bool = False
    min_score: float | None = None
    zero_without: dict[str, PrimitiveKind] = {}  # by rule id
    lang: Lang = "en"


def profile_names() -> list[str]:
    return sorted(path.stem for path in (shipped("rules") / "profiles").glob("*.toml"))


def load_profile(name: str) -> Profile:
    if name not in profile_names():
        raise UsageError(unknown_choice("profile", name, profile_names()))
    return load_record(shipped("rules") / "profiles" / f"{name}.toml", Profile)


def load_settings(
    profile: str = "default",
    *,
    required_tools: Iterable[str] = (),
    strict: bool = False,
    min_score: float | None = None,
) -> Settings:
    if min_score is not None and not 0 <= min_score <= MAX_SCORE:
        raise UsageError(f"the minimum score must be between 0 and {MAX_SCORE}, not {min_score:g}")
    required = tuple(dict.fromkeys(required_tools))
    if not all(name.strip() for name in required):
        raise UsageError("the name of a required tool is empty")
    selections, catalogue = load_profile(profile).rules, Catalogue()
    return Settings(
        profile=profile,
        rules={rule_id: use.apply(catalogue.rule(rule_id)) for rule_id, use in selections.items()},
        required_tools=required,
        strict=strict,
        min_score=min_score,
        zero_without={rule_id: use.zero_without for rule_id, use in selections.items() if use.zero_without},
    )
