"""Finds, in what a failed command printed, the words that say why."""

import re

from click import unstyle

_QUOTED_CHARACTERS = 300
_SEARCHED_BYTES = 500_000  # at each end of a stream
_CONTROLS = re.compile(r"\x1b\][^\a\x1b\n]*(?:\a|\x1b\\)|\x1b\(B|[\x00-\x08\x0e-\x1f\x7f]")
_MAVEN_HEADINGS = (
    "COMPILATION ERROR|Tests run:|Failures:|Errors:|Some problems were|The build could not read"
    r"|\[ERROR\]|The project .* has \d+ error|.*<<< (?:FAILURE|ERROR)!"
)
_SYMBOL = r"(?:\n(?:\[ERROR\])? +(symbol *:.*))?"
# The first that matches gives the cause, in its groups. Maven and Gradle end on advice.
_CAUSES = tuple(
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        r"^\[ERROR\].*\[error\]: Build step \S+ threw an exception: (.+)",  # Quarkus
        rf"^(\[(?:ERROR|FATAL)\])[ \t]++(?!{_MAVEN_HEADINGS})"
        rf"(?:Failed to execute goal .*?on project \S+ )?(\S.*?)(?: -> \[Help \d\])?${_SYMBOL}",
        r"^(.+(?::\d+: error:|\): error TS\d+:| - error TS\d+:) .+)",  # javac, tsc
        r"^\* What went wrong:\n(.+)(?:\n> (.+))?",  # Gradle
        r'^ *(File "[^"\n]+", line \d+).*\n(?:    .*\n){0,4}([\w.]+(?:Error|Exception)\b.*)\s*\Z',  # Python
        r"^(?:FAILED|ERROR) (\S+ - .+)",  # pytest
    )
)


def cause_in(*streams: bytes) -> str:
    """One line. Where no tool's way of writing is recognised, the last one."""
    ends = (
        part
        for data in streams
        for part in (data[:_SEARCHED_BYTES], data[_SEARCHED_BYTES:][-_SEARCHED_BYTES:])
    )
    written = _plain(b"\n".join(ends).decode(errors="replace"))
    lines = [line[: 4 * _QUOTED_CHARACTERS].rstrip() for line in written.splitlines() if line.strip()]
    text = "\n".join(lines)
    found = next(filter(None, (pattern.search(text) for pattern in _CAUSES)), None)
    return quoted(" ".join(filter(None, found.groups()) if found else lines[-1:]))


def quoted(text: str) -> str:
    """One short line, without escape codes."""
    return " ".join(_plain(text[:_SEARCHED_BYTES]).split())[:_QUOTED_CHARACTERS]


def _plain(text: str) -> str:
    return _CONTROLS.sub("", unstyle(text))
