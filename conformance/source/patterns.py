"""Path patterns of a configuration, written as in .gitignore."""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from msgspec import Struct

from conformance.source import disk


class Patterns(Struct, frozen=True):
    lines: tuple[str, ...]
    bases: tuple[Path, ...]  # they start from the first of these folders that holds the path


def is_valid(pattern: str) -> bool:
    from pathspec import GitIgnoreSpec

    try:
        GitIgnoreSpec.from_lines([pattern])
    except (ValueError, re.error):
        return False
    return True


def malformed(patterns: Iterable[str]) -> str | None:
    return next((pattern for pattern in patterns if not is_valid(pattern)), None)


def matcher(layers: Sequence[Patterns], root: Path) -> Callable[[str], bool]:
    """Takes a name under the root; a folder's ends with a slash. The last layer with an opinion decides."""
    from pathspec import GitIgnoreSpec

    top = Path(disk.real_path(root))
    specs = [
        (GitIgnoreSpec.from_lines(each.lines), [Path(disk.real_path(base)) for base in each.bases])
        for each in reversed(layers)
    ]

    def matches(name: str) -> bool:
        path = top / name
        for spec, bases in specs:
            # Where the configuration lies outside the project, its patterns start from the project's root.
            relative = path.relative_to(next(filter(path.is_relative_to, bases), top))
            decision = spec.check_file(relative.as_posix() + "/" * name.endswith("/")).include
            if relative.parts and decision is not None:
                return decision
        return False

    return matches
