"""Code without its comments, layout and imports, in a form that is the same for every language."""

from typing import NamedTuple


class Token(NamedTuple):
    text: str
    is_name: bool = False
    declares: bool = False  # the author chose this name, here
