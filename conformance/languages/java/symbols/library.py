"""What is known of the JDK and of common libraries, whose sources are not at hand."""

from functools import cache
from pathlib import Path

_HERE = Path(__file__).parent


def _rows(name: str) -> list[list[str]]:
    lines = (_HERE / name).read_text("utf-8").splitlines()
    return [line.split() for line in lines if line and not line.startswith("#")]


@cache
def packages() -> dict[str, frozenset[str]]:
    """Packages whose every public type is listed."""
    return {package: frozenset(types) for package, *types in _rows("jdk_types.txt")}


@cache
def return_types() -> dict[tuple[str, str], str]:
    """By type and method. The notation is explained in the table."""
    table: dict[tuple[str, str], str] = {}
    for row in _rows("return_types.txt"):
        colon, arrow = row.index(":"), row.index("->")
        table.update({(owner, method): row[-1] for owner in row[:colon] for method in row[colon + 1 : arrow]})
    return table


def result_of(owner: str, method: str) -> str | None:
    table = return_types()
    return table.get((owner, method)) or table.get((table.get((owner, "like"), ""), method))


@cache
def well_known_types() -> frozenset[str]:
    """Enough to choose between several wildcard imports of libraries."""
    table = return_types()
    listed = (f"{package}.{name}" for package, *names in _rows("library_types.txt") for name in names)
    return frozenset({*listed, *table.values(), *(owner for owner, _ in table)})


def looks_like_type(name: str) -> bool:
    """Tells a library's types from its fields and packages, where only convention can."""
    return name[:1].isupper() and not name.isupper()


@cache
def later_types() -> dict[str, frozenset[str]]:
    return {package: frozenset(types) for package, *types in _rows("later_types.txt")}


@cache
def whole_packages() -> dict[str, frozenset[str]]:
    """The types of the JDK's and the frameworks' packages, in any known release."""
    later = later_types()
    return later | {name: types | later.get(name, frozenset()) for name, types in packages().items()}


@cache
def attributes() -> dict[str, dict[str, bool]]:
    """By annotation: its attributes, and whether each must be written."""
    return {
        annotation: {each.rstrip("!"): each.endswith("!") for each in row[row.index(":") + 1 :]}
        for row in _rows("attributes.txt")
        for annotation in row[: row.index(":")]
    }
