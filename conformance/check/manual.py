"""Each rule with the profiles that use it: what `rules` and the reference page show."""

from typing import Any

import msgspec
from msgspec import Struct

from conformance.check.rules import Catalogue, Rule
from conformance.check.settings import Profile, load_profile, profile_names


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


def load_manual(only: str | None = None) -> Manual:
    """Of every rule, in the order that the largest profile runs them, or of one."""
    loaded = {name: load_profile(name) for name in profile_names()}
    profiles = dict(sorted(loaded.items(), key=lambda item: len(item[1].rules)))
    catalogue = Catalogue()
    used = [rule_id for profile in reversed(profiles.values()) for rule_id in profile.rules]
    rules = map(catalogue.rule, dict.fromkeys([*used, *catalogue.ids]) if only is None else [only])
    return Manual(profiles, tuple(Entry(rule, _uses(rule, profiles)) for rule in rules))


def _uses(rule: Rule, profiles: dict[str, Profile]) -> dict[str, Rule]:
    return {name: each.rules[rule.id].apply(rule) for name, each in profiles.items() if rule.id in each.rules}
