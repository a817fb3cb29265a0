"""Rule files, and the catalogue that loads them."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from msgspec import Meta, field, to_builtins

from conformance.checking.kinds import KINDS, kind_named
from conformance.checking.kinds.base import Kind, RuleSubject
from conformance.checking.library_options import LIBRARY_OPTIONS
from conformance.checking.wording import Lang, Wording
from conformance.languages import LanguageName
from conformance.model.errors import UsageError, unknown_choice
from conformance.model.facts import Server
from conformance.model.results import Severity
from conformance.source.data import shipped
from conformance.source.records import Record, convert, convert_entry, read_versioned

MAX_SCORE = 10
Score = Annotated[float, Meta(ge=0, le=MAX_SCORE)]
Weight = Annotated[float, Meta(ge=0, le=1000)]
Impact = Literal["breaks-server", "breaks-clients", "safety", "quality"]  # the gravest first
_FIRST_RULES = {
    *("source-parses", "required-primitives", "mcp-dependency-declared", "sdk-version-range"),
    *("tool-name-snake-case", "tool-name-portable", "tool-name-unique", "tools-required", "tool-description"),
    *("argument-description", "identity-argument", "description-length", "hidden-text"),
    *("template-parameters", "template-description", "template-required"),
    *("adapter-data-access", "adapter-delegates", "stdout-on-stdio", "absolute-data-path"),
}
_USUAL_WEIGHT = {"error": 1.0, "warning": 0.5}

# The catalogue converts the `[check]` table apart, since a union of the kinds would import them all.
if TYPE_CHECKING:
    AnyKind = Kind
else:
    AnyKind = Any


class Example(Record, frozen=True):
    """Two small projects, as file names and texts: one fails the rule, one passes it."""

    bad: dict[str, str]
    good: dict[str, str]
    fixed: Literal["safe", "unsafe"] | None = None  # `good` is what that kind of fix makes of `bad`
    required_tools: tuple[str, ...] = ()


class Rule(Record, frozen=True, kw_only=True):
    id: str
    subject: RuleSubject
    severity: Severity
    impact: Impact = "quality"  # orders the findings of one level in reports
    weight: Weight | None = None  # by default, that of its severity
    cap: Score | None = None  # the best score of a server that fails it
    case_caps: dict[str, Score] = field(default_factory=dict)  # where they differ from `cap`
    case_severities: dict[str, Severity] = field(default_factory=dict)  # where they differ from `severity`
    certain_only: bool = False  # it says nothing of a subject that it cannot decide
    mcp_only: bool = False  # it does not apply to an agent that holds its tools itself
    # By case, a rule that names the same fault more exactly. Where it fails, this one keeps only its cap.
    gives_way_to: dict[str, str] = field(default_factory=dict)
    check: AnyKind
    text: dict[Lang, Wording]
    examples: dict[LanguageName, Example] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.subject not in self.check.subjects:
            raise ValueError(f"this kind of check applies to: {', '.join(self.check.subjects)}")
        if "en" not in self.text:
            raise ValueError("table 'text.en' is missing")
        _refuse_unknown(
            "case", [*self.case_severities, *self.case_caps, *self.gives_way_to], self.check.cases
        )
        placeholders = ("subject", *self.check.placeholders)
        for wording in self.text.values():
            _refuse_unknown("case", wording.cases, self.check.cases)
            _refuse_unknown("placeholder", wording.placeholders(), placeholders)

    @property
    def points(self) -> float:
        """Its weight in the score."""
        return _USUAL_WEIGHT[self.severity] if self.weight is None else self.weight

    def applies_to(self, server: Server) -> bool:
        return not (self.mcp_only and server.is_agent)

    def cap_for(self, case: str) -> float:
        return self.case_caps.get(case, MAX_SCORE if self.cap is None else self.cap)

    def wording(self, lang: Lang = "en") -> Wording:
        return self.text.get(lang, self.text["en"])


def _refuse_unknown(what: str, given: Iterable[str], valid: tuple[str, ...]) -> None:
    for name in given:
        if name not in valid:
            raise ValueError(unknown_choice(what, name, valid) if valid else f"unknown {what} '{name}'")


def _replaced(options: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """A table keeps the keys that are not named."""
    merged = options | changes
    for key, value in changes.items():
        if isinstance(value, dict) and isinstance(options.get(key), dict):
            merged[key] = _replaced(options[key], value)
    return merged


def _extended(options: dict[str, Any], additions: dict[str, Any], origin: str) -> dict[str, Any]:
    merged = additions | options
    for key in (key for key in additions if key in options):
        old, new = options[key], additions[key]
        if isinstance(old, dict) and isinstance(new, dict):
            merged[key] = _extended(old, new, origin)
        elif isinstance(old, list | tuple) and isinstance(new, list):
            merged[key] = [*old, *new]
        else:
            raise UsageError(f"{origin}: extend-options adds a list to a list; set '{key}' in options")
    return merged


def _from_library(names: object, origin: str) -> dict[str, Any]:
    wanted = convert(names, list[str], f"{origin}: from-library")
    for name in wanted:
        if name not in LIBRARY_OPTIONS:
            raise UsageError(f"{origin}: from-library: {unknown_choice('option', name, LIBRARY_OPTIONS)}")
    return {name: LIBRARY_OPTIONS[name]() for name in wanted}


class Catalogue:
    """The rules of some folders, each named after its file and read on first use."""

    def __init__(self, *folders: Path) -> None:
        found = (path for folder in folders or [shipped("rules")] for path in sorted(folder.glob("*.toml")))
        self._paths = {path.stem: path for path in found}
        self._tables: dict[str, dict[str, Any]] = {}
        self._changes: dict[str, tuple[dict[str, Any], dict[str, Any], str]] = {}

    @property
    def ids(self) -> list[str]:
        return sorted(self._paths)

    @property
    def own_ids(self) -> list[str]:
        """Those that a project adds. One that was written before we shipped a namesake is still its own."""
        ours = shipped("rules")
        own = {rule_id for rule_id, path in self._paths.items() if path.parent != ours}
        return sorted(own - _FIRST_RULES)

    def change_options(
        self, rule_id: str, replaced: dict[str, Any], added: dict[str, Any], origin: str
    ) -> None:
        """Rules that borrow these options get the changed ones."""
        self.rule(rule_id)  # a fault of the rule's own file is not blamed on `origin`
        if fixed := sorted({"kind", "options-from", "from-library"} & {*replaced, *added}):
            raise UsageError(f"{origin}: '{fixed[0]}' cannot be changed")
        self._changes[rule_id] = (replaced, added, origin)
        options = self._options(rule_id, ())
        convert(options, kind_named(options["kind"]), origin)

    def rule(self, rule_id: str, preset: dict[str, Any] | None = None) -> Rule:
        """`preset` has a profile's options, which the configured ones go on to change."""
        table = self._table(rule_id)
        path = self._paths[rule_id]
        options = self._options(rule_id, (), preset)
        check = convert_entry("check", options, kind_named(options["kind"]), str(path))
        rule = convert(table | {"check": check}, Rule, str(path))
        if rule.id != rule_id:
            raise UsageError(f"{path}: id '{rule.id}' differs from the name of the file")
        return rule

    def _table(self, rule_id: str) -> dict[str, Any]:
        if rule_id not in self._paths:
            raise UsageError(unknown_choice("rule", rule_id, self._paths))
        if rule_id not in self._tables:
            self._tables[rule_id] = read_versioned(self._paths[rule_id])
        return self._tables[rule_id]

    def _options(
        self, rule_id: str, borrowers: tuple[str, ...], preset: dict[str, Any] | None = None
    ) -> dict[str, Any]:
        written = self._written_options(rule_id, borrowers)
        options = _replaced(written, preset or {}) | {"kind": written["kind"]}
        if rule_id not in self._changes:
            return options
        replaced, added, origin = self._changes[rule_id]
        defaults = to_builtins(convert(options, kind_named(options["kind"]), origin))
        return _extended(_replaced(defaults, replaced), added, origin)

    def _written_options(self, rule_id: str, borrowers: tuple[str, ...]) -> dict[str, Any]:
        """Its `[check]` table. Options that it lacks come from `from-library`, then `options-from`."""
        options, path = self._table(rule_id).get("check"), self._paths[rule_id]
        if not isinstance(options, dict):
            raise UsageError(f"{path}: table 'check' is missing")
        options = dict(options)
        kind = str(options.get("kind", ""))
        if kind not in KINDS:
            raise UsageError(f"{path}: {unknown_choice('kind', kind, KINDS)}")
        if "from-library" in options:
            options = _replaced(_from_library(options.pop("from-library"), str(path)), options)
        if "options-from" not in options:
            return options
        lender = str(options.pop("options-from"))
        if lender not in self._paths:
            raise UsageError(f"{path}: {unknown_choice('rule', lender, self._paths)}")
        if lender in (rule_id, *borrowers):
            raise UsageError(f"{path}: options-from goes round in a circle")
        lent = self._options(lender, (*borrowers, rule_id))
        return {key: lent[key] for key in kind_named(kind).__struct_encode_fields__ if key in lent} | options
