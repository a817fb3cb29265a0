"""Locates the rules and mutation operators that ship with the product."""

from functools import cache
from pathlib import Path
from typing import Literal


@cache
def shipped(folder: Literal["rules", "mutants"]) -> Path:
    """Inside the package when installed from a wheel, else at the root of the checkout."""
    package = Path(__file__).parent.parent
    installed = package / "_data" / folder
    return installed if installed.is_dir() else package.parent / folder
