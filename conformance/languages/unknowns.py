"""What the quoted code of an unknown value says of where it comes from. It picks advice, never a verdict."""

import re
from typing import Literal

_ENVIRONMENT = re.compile(r"\b(?:environ|getenv|System\.getProperty|sys\.argv)\b|\$\{[\w.-]+[:}]")
# A call, or a name that is reached through a module.
_CALL = re.compile(r"[\w)\]]\(|\A(?!self\.|this\.|cls\.)[a-z_]\w*(?:\.\w+)+\Z")


def origin_of(source: str) -> Literal["environment", "call"] | None:
    if _ENVIRONMENT.search(source):
        return "environment"
    return "call" if _CALL.search(source) else None
