"""What each flag says to the trainer."""

from conformance.checking.translation import Words
from conformance.checking.wording import Lang
from conformance.grade.results import Flag, FlagKind

_MOST_LISTED = 8
MESSAGES: dict[FlagKind, str] = {
    "does-not-build": "the server does not build: {items}",
    "suite-failed": "the running server fails these cases: {items}",
    "several-servers": "several possible servers, so no mark (pick one with --server): {items}",
    "judge-error": "the judge gave no mark, so there is no final mark: {items}",
    "scorer-error": (
        "the student's scorer earns nothing, as it does not pass on the reference server: {items}"
    ),
    "judge-evidence": "the judge's mark needs a look: {items}",
    "undecided": "what could not be decided without running the code earned nothing: {items}",
    "copy": "the same server, apart from names, comments and layout, as: {items}",
    "mutated-copy": "taken for mutated copies of the server, and not marked: {items}",
    "scorer-alone": "only the scorer was marked: {items}",
    "kept-reports": "{items}",
    "same-name": "another submission has the same name",
    "left-out": "left out: {items}",
    "hidden-code": (
        "the server also declares primitives in files that a check skips, and they were marked: {items}"
    ),
}


def flag(kind: FlagKind, lang: Lang, *items: str) -> Flag:
    listed = [*items[:_MOST_LISTED], "…"] if len(items) > _MOST_LISTED else items
    return Flag(kind, Words(lang)(MESSAGES[kind], items=", ".join(listed)))
