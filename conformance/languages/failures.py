"""Whether the words of a result tell of a failure."""

from collections.abc import Iterable

from conformance.model.regexes import regex

_FAILURE = regex(
    r"(?i)\b(?:errors?|erreur|fail(?:ed|ure)?|exception|unable to|could ?n[o']t|cannot"
    r"|échec|impossible)\b|❌|错误|失败"
)
# A tool that probes or validates has done its job when it says no.
_VERDICT = regex(
    r"(?i)(?:is_?)?(?:(?:in)?valid|(?:un)?healthy|(?:dis)?connected|(?:un)?available|(?:un)?reachable"
    r"|installed|authenticated|exists|down|offline)"
)


def tells_of_failure(texts: Iterable[str], *, shows_exception: bool) -> bool:
    written = list(texts)
    return not any(map(_VERDICT.fullmatch, written)) and (
        shows_exception or any(map(_FAILURE.search, written))
    )
