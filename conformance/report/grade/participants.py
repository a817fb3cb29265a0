"""Says which rows of Moodle's worksheet a submission belongs to."""

import re
import unicodedata
from collections.abc import Sequence

from msgspec import Struct

from conformance.grade.results import Submission
from conformance.grade.roster import HandIn
from conformance.model.errors import UsageError

# What Moodle drops from a name to make a folder of it. A group's "&" has become "&amp;" by then.
_DROPPED = re.compile(r"""amp;|[&<>"`|':\\/]""")
_BLANKS = re.compile(r"[\s_?*]+")  # unzipping on Windows turns ? and * into _
_ANONYMOUS = re.compile(r"(?:.*-)?Participant(?: \d+)?")


class Participant(Struct, frozen=True, kw_only=True):
    line: int
    id: str
    name: str  # empty under blind marking, and in a language whose titles are not known
    group: str  # empty unless students submit in groups
    cells: list[str]


def rows_of(work: HandIn | Submission, participants: Sequence[Participant]) -> list[int]:
    """Groups and students are numbered apart, so an id alone may point at a stranger."""
    name = work.name.removesuffix(f" ({work.moodle_id})")
    wanted = folded(name)
    if team := [row for row, each in enumerate(participants) if each.group and folded(each.group) == wanted]:
        return team if len({participants[row].group for row in team}) == 1 else []
    if work.moodle_id is None:
        rows = [row for row, each in enumerate(participants) if each.name and folded(each.name) == wanted]
        return rows if len(rows) == 1 else []
    for row, each in enumerate(participants):
        if each.id == work.moodle_id:
            if not _may_be(name, each, participants):
                raise UsageError(
                    f"line {each.line}: participant {each.id} is {each.name or 'someone else'}, but the "
                    f"submission with that id is from {name}; download the submissions and the worksheet "
                    "from the same assignment, in English or French and with every group shown"
                )
            return [row]
    return []


def folded(text: str) -> str:
    return _BLANKS.sub(" ", _DROPPED.sub("", unicodedata.normalize("NFKC", text).casefold())).strip()


def _may_be(name: str, participant: Participant, everyone: Sequence[Participant]) -> bool:
    """Before version 4.1, Moodle gives each member of a group a folder named GROUP-STUDENT."""
    if _ANONYMOUS.fullmatch(name):
        return True
    if participant.name:
        listed, given = _words(participant.name), _words(name)
        return listed <= given or (given <= listed and not participant.group)
    if participant.group:
        return folded(name).startswith(f"{folded(participant.group)}-")
    named = [each for each in everyone if folded(name) in map(folded, each.cells)]
    return not named or participant in named


def _words(name: str) -> set[str]:
    """In any order and without accents, since a site has several ways to write a full name."""
    letters = unicodedata.normalize("NFD", folded(name))
    return set(re.findall(r"\w+", "".join(each for each in letters if not unicodedata.combining(each))))
