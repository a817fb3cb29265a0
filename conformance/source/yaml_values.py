"""Lists the values of a YAML file with their places. Nothing is constructed from it."""

import re
from collections.abc import Iterator
from itertools import count

from msgspec import Struct

_MAX_NODES, _MAX_DEPTH = 100_000, 50  # with every alias written out
_MERGE, _NULL = "tag:yaml.org,2002:merge", "tag:yaml.org,2002:null"


class UnreadableYaml(ValueError):
    """It is not YAML, or it passes a limit."""


class Value(Struct, frozen=True):
    keys: tuple[str, ...]  # the items of a list have the list's
    text: str  # empty for null, [] and {}
    start: int
    end: int


def yaml_documents(text: str) -> list[list[Value]]:
    import yaml

    visits = count()

    def count_visit(depth: int) -> None:
        if depth > _MAX_DEPTH or next(visits) > _MAX_NODES:
            raise UnreadableYaml("too large or too deep")

    class Loader(yaml.SafeLoader):
        def fetch_flow_collection_start(self, token_class: type) -> None:
            count_visit(self.flow_level)  # the scanner's work grows with the square of the depth
            super().fetch_flow_collection_start(token_class)

    def values(
        node: yaml.Node, keys: tuple[str, ...], depth: int, taken: set[str] | None = None
    ) -> Iterator[Value]:
        """`taken`: the keys of the mapping into which this node is merged, if it is."""
        count_visit(depth)
        if isinstance(node, yaml.ScalarNode) or not node.value:
            written = node.value if node.value and node.tag != _NULL else ""
            yield Value(keys, written, node.start_mark.index, node.end_mark.index)
        elif isinstance(node, yaml.SequenceNode):
            for item in node.value:
                yield from values(item, keys, depth + 1, taken)
        else:
            taken = set() if taken is None else taken
            own = {key.value for key, _ in node.value if isinstance(key, yaml.ScalarNode)} - taken
            taken |= own
            for key, inner in node.value:
                count_visit(depth)
                if key.tag == _MERGE:
                    yield from values(inner, keys, depth + 1, taken)
                elif isinstance(key, yaml.ScalarNode) and key.value in own:
                    yield from values(inner, keys if key.tag == _NULL else (*keys, key.value), depth + 1)

    # PyYAML refuses a tab after a value or a colon, which the format allows.
    text = re.sub(r"(?<=\S)[ \t]+", lambda blanks: " " * len(blanks[0]), text)
    try:
        return [list(values(root, (), 0)) for root in yaml.compose_all(text, Loader)]
    except (yaml.YAMLError, ValueError, OverflowError, RecursionError) as error:
        raise UnreadableYaml(str(error)) from None
