from typing import Literal

import pytest

from conformance.model.errors import UsageError
from conformance.source.records import Record, convert


class Round(Record, frozen=True, tag="round"):
    size: Literal[1, 2] = 1


class Square(Record, frozen=True, tag="square"):
    pass


class Shelf(Record, frozen=True):
    rows: dict[Literal["top", "low"], tuple[Round | Square, ...]]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ({"x": []}, "unknown key 'x'; expected one of: low, top (in rows)"),
        ({"top": [{"type": "x"}]}, "unknown value 'x'; expected one of: round, square (in rows.top[0].type)"),
        (
            {"top": [], "low": [{"type": "round", "size": 3}]},
            "unknown value '3'; expected one of: 1, 2 (in rows.low[0].size)",
        ),
    ],
)
def test_a_refused_value_names_its_place_and_the_choices(rows, message):
    with pytest.raises(UsageError) as error:
        convert({"rows": rows}, Shelf, "a.toml")
    assert str(error.value) == f"a.toml: {message}"
