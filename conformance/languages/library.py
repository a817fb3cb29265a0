"""What is known of a language's libraries, whose code is not read. Each language has one table of it."""

from functools import cache
from pathlib import Path

from conformance.model.code import Call
from conformance.model.origins import Origin
from conformance.model.patterns import Patterns, matches, refuse_malformed
from conformance.source.records import Record, load_record

# An argument: its position among those without a keyword, its keyword, "this", or "*" for all but "this".
Selector = int | str


def selected(call: Call, selectors: tuple[Selector, ...]) -> list[Origin]:
    """The values that a call to a library gives there, in the order of the selectors."""
    positional = [each.value for each in call.arguments if not each.name]
    found: list[Origin] = []
    for selector in selectors:
        if isinstance(selector, int):
            found += positional[selector : selector + 1]
        elif selector == "this":
            found += [] if call.receiver is None else [call.receiver]
        else:
            found += (each.value for each in call.arguments if selector in ("*", each.name))
    return found


class Carrier(Record, frozen=True):
    """Calls whose result holds the text of some of their arguments."""

    names: Patterns
    of: tuple[Selector, ...]
    # False: it is one of them, perhaps trimmed or wrapped. Else they are put together, as text or as a path.
    joins: bool = False
    as_path: bool = False
    stays_under: bool = False  # in that path, a later part that is absolute does not start anew
    in_part: bool = False  # some of the text may be cut or replaced: how the result starts is not known

    def __post_init__(self) -> None:
        refuse_malformed(self.names)


class Library(Record, frozen=True):
    standard_modules: frozenset[str] = frozenset()  # top-level names
    carriers: tuple[Carrier, ...] = ()

    def carrier(self, call: Call) -> Carrier | None:
        """The first row that names the callee."""
        return next((each for each in self.carriers if matches(call.callee, each.names)), None)


@cache
def library_of(language: str) -> Library:
    return load_record(Path(__file__).with_name(language) / "library.toml", Library)
