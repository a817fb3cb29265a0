"""Each rule with the profiles that use it: what `rules` and the reference page show."""

from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from conformance.checking.config import ConfigFile
from conformance.checking.profiles import Profile, load_profile, profile_names
from conformance.checking.rules import Rule
from conformance.checking.settings import as_configured, catalogue_for, own_folders, profile_selections


class Entry(Struct, frozen=True):
    rule: Rule
    uses: dict[str, Rule]  # by profile, with that profile's severity and weight

    @property
    def options(self) -> dict[str, Any]:
        """Its `[check]` table, borrowed options included."""
        options: dict[str, Any] = msgspec.to_builtins(self.rule.check)
        return options


class Manual(Struct, frozen=True):
    profiles: dict[str, Profile]  # the smallest first
    entries: tuple[Entry, ...]


def load_manual(only: str | None = None, config: ConfigFile | None = None) -> Manual:
    """Of every rule, in the order that the largest profile runs them, or of one."""
    file = config or ConfigFile()
    catalogue, folders = catalogue_for(file), own_folders(file)
    loaded = {
        name: replace(load_profile(name, folders), rules=profile_selections(name, catalogue, file))
        for name in profile_names(folders)
    }
    profiles = dict(sorted(loaded.items(), key=lambda item: len(item[1].rules)))
    used = [rule_id for profile in reversed(profiles.values()) for rule_id in profile.rules]
    rules = map(catalogue.rule, dict.fromkeys([*used, *catalogue.ids]) if only is None else [only])
    return Manual(profiles, tuple(Entry(rule, _uses(rule, profiles, file)) for rule in rules))


def _uses(rule: Rule, profiles: dict[str, Profile], file: ConfigFile) -> dict[str, Rule]:
    return {
        name: as_configured(each.rules[rule.id].apply(rule), file)
        for name, each in profiles.items()
        if rule.id in each.rules
    }
