"""What is read only where the whole of a path holds no server of the primary languages."""

from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from conformance import languages
from conformance.model.facts import Reading
from conformance.source.tree import Tree
from conformance.source.walk import Skips


class Held(Struct, frozen=True):
    """What one piece of a path holds."""

    servers: bool
    problems: bool  # a broken file that may be a server
    unread: bool

    @classmethod
    def of(cls, tree: Tree, reading: Reading) -> "Held":
        return cls(bool(reading.servers), bool(reading.stray_problems), bool(languages.unread_sdks(tree)))


class Fallback(Struct, frozen=True):
    read: Callable[[Tree], Reading]
    languages: tuple[str, ...] = ()  # that it adds
    needs_nothing_else: bool = False  # it also gives way to a broken server, and to one that is not read

    def skips(self, skips: Skips) -> Skips:
        return replace(skips, languages=self.languages) if self.languages else skips

    def follows(self, held: Sequence[Held]) -> bool:
        return not any(it.servers or (self.needs_nothing_else and (it.problems or it.unread)) for it in held)

    def adds_to(self, path: str | Path, skips: Skips) -> bool:
        """False where it would only read the same again."""
        wider = self.skips(skips)
        return not self.languages or (wider != skips and bool(languages.open_tree(path, wider).selected))


def _agents(tree: Tree) -> Reading:
    return Reading(tuple(agent for each in languages.LANGUAGES if each.agents for agent in each.agents(tree)))


OTHER_LANGUAGES = Fallback(languages.read, languages.SECONDARY)
AGENTS = Fallback(_agents, needs_nothing_else=True)
FALLBACKS = (OTHER_LANGUAGES, AGENTS)


def read_whole(path: str | Path, skips: Skips, fallbacks: Sequence[Fallback]) -> tuple[Tree, Reading]:
    skips = languages.settled(path, skips)
    tree = languages.open_tree(path, skips)
    reading = languages.read(tree)
    for each in fallbacks:
        if each.follows([Held.of(tree, reading)]) and each.adds_to(path, skips):
            skips = each.skips(skips)
            tree = languages.open_tree(path, skips)
            reading = each.read(tree)
    return tree, reading


def read_open(tree: Tree) -> Reading:
    """For a tree that is open already, and whose languages are thus chosen."""
    return or_agents(tree, languages.read(tree))


def or_agents(tree: Tree, reading: Reading) -> Reading:
    return AGENTS.read(tree) if AGENTS.follows([Held.of(tree, reading)]) else reading
