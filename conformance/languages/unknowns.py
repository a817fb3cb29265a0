"""What the quoted code of an unknown value says of where it comes from. It picks advice, never a verdict."""

from typing import Literal

from conformance.model.regexes import regex

_ENVIRONMENT = regex(r"\b(?:environ|getenv|System\.getProperty|sys\.argv)\b|\$\{[\w.-]+[:}]")
# A call, or a name that is reached through a module.
_CALL = regex(r"[\w)\]]\(|\A(?!self\.|this\.|cls\.)[a-z_]\w*(?:\.\w+)+\Z")


def origin_of(source: str) -> Literal["environment", "call"] | None:
    if _ENVIRONMENT.search(source):
        return "environment"
    return "call" if _CALL.search(source) else None
