"""The edits that should mend a finding, for each kind of check that has a fix."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct

from conformance import languages
from conformance.checking.fixes.contract import Contract, visible
from conformance.checking.kinds.base import Kind
from conformance.checking.kinds.invisible import Visible, stray_positions
from conformance.checking.kinds.stdout import QuietStdout
from conformance.checking.kinds.texts import Informative, Pattern
from conformance.checking.kinds.trivial import words
from conformance.checking.kinds.versions import VersionRange
from conformance.edit.editor import DoesNotFit
from conformance.edit.mending import Mender
from conformance.languages.version_ranges import admits
from conformance.model.facts import Prompt, Server, Tool, Unknown
from conformance.model.patterns import matches
from conformance.model.results import Finding
from conformance.model.spans import Edit, Span
from conformance.model.subjects import primitive_of
from conformance.source.tree import Tree


class Proposal(Struct, frozen=True):
    edits: list[Edit]
    serves: Contract = {}  # what it means to change, by pointers within its server
    safe: bool = True  # clients that worked go on working
    is_local: bool = False  # it adds a description or redirects one call, so no other code can depend on it


class Target(Struct, frozen=True):
    finding: Finding
    server: Server
    tree: Tree

    def mender(self, place: Span) -> Mender:
        make = languages.named(self.server.language).mender
        try:
            file = self.tree.at(place.path)
        except KeyError:
            raise DoesNotFit from None
        if make is None or file.name not in self.tree.files:  # what the walk skips is not ours to change
            raise DoesNotFit
        return make(file)


def propose(target: Target, check: Kind) -> Proposal | None:
    proposer = _PROPOSERS.get(type(check))
    try:
        proposal = proposer(target, check) if proposer else None
    except DoesNotFit:
        return None
    return proposal if proposal and proposal.edits else None


def _copy_documentation(target: Target, check: Informative) -> Proposal:
    subject = target.finding.subject
    owner = primitive_of(subject, target.server) if subject.kind == "argument" else None
    if not isinstance(owner, Tool | Prompt) or isinstance(owner.arguments, Unknown) or not owner.handler:
        raise DoesNotFit
    key, _, rank = subject.key.partition("/")
    argument, handler = owner.arguments[int(rank)], owner.handler.location
    if check.field != "description" or argument.description:
        raise DoesNotFit
    mender = target.mender(handler)
    text = visible(mender.documented(handler, argument.parameter or argument.name))
    if check.fault(text, (argument.name,)):
        raise DoesNotFit
    place = (
        ("inputSchema", "properties", argument.name) if isinstance(owner, Tool) else ("arguments", int(rank))
    )
    edits = mender.describe(handler, argument, text)
    return Proposal(edits, {(key, *place, "description"): text}, is_local=True)


def _print_to_standard_error(target: Target, check: QuietStdout) -> Proposal:
    call = target.finding.location
    return Proposal(target.mender(call).to_standard_error(call), is_local=True)


def _remove_hidden(target: Target, check: Visible) -> Proposal:
    place, tool = target.finding.location, primitive_of(target.finding.subject, target.server)
    is_name = isinstance(tool, Tool) and place == tool.location
    if is_name and tool and isinstance(tool.name, str) and stray_positions(tool.name):
        return _rename(target, visible(tool.name))
    characters = target.mender(place).characters(place)
    hidden = stray_positions("".join(character for character, _ in characters))
    return Proposal([Edit(characters[at][1], "") for at in hidden])


def _bound_range(target: Target, check: VersionRange) -> Proposal:
    server = target.server
    declared = () if isinstance(server.requirement.declared, Unknown) else server.requirement.declared
    used = [use.name for use in server.sdk_uses if use.location == target.finding.location]
    edits = []
    for change in check.changes:
        for each in declared if any(matches(name, change.removed) for name in used) else ():
            is_direct = matches(each.name, change.dependency)
            release = change.version if is_direct else dict(change.through).get(each.name)
            sides = admits(each.version, release, languages.named(server.language)) if release else None
            if sides and not sides.older:  # no version would be left
                raise DoesNotFit
            if release and sides and sides.newer:
                edits.append(target.mender(each.location).keep_below(each, release))
    return Proposal(edits)


def _respell_name(target: Target, check: Pattern) -> Proposal:
    name = "_".join(words(target.finding.subject.label))
    if check.field != "name" or not name.isascii():
        raise DoesNotFit
    return _rename(target, name)


def _rename(target: Target, name: str) -> Proposal:
    subject = target.finding.subject
    tool = primitive_of(subject, target.server) if subject.kind == "tool" else None
    slot = tool.name_slot if tool else None
    is_taken = any(other.name == name for other in target.server.tools)
    if slot is None or slot.form not in ("literal", "absent") or is_taken or not name:
        raise DoesNotFit
    edit = slot.write(target.mender(slot.span).literal(name))
    # Some frameworks serve the name as the title, when none is written.
    fields = ("name", "title") if tool and tool.title == tool.name else ("name",)
    return Proposal([edit], {(subject.key, field): name for field in fields}, safe=False)


_PROPOSERS: dict[type[Kind], Callable[[Target, Any], Proposal]] = {
    Informative: _copy_documentation,
    QuietStdout: _print_to_standard_error,
    Visible: _remove_hidden,
    VersionRange: _bound_range,
    Pattern: _respell_name,
}
