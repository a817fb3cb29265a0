"""Regular expressions that cost nothing until they are used: most runs need few of them."""

import re
from typing import Any, AnyStr, cast


class _Deferred:
    def __init__(self, source: str | bytes, flags: int) -> None:
        self.pattern, self._flags = source, flags

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        value = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, value)  # later uses go straight to the compiled pattern
        return value


def regex(source: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """Use it through its methods: the functions of `re` do not take it."""
    return cast("re.Pattern[AnyStr]", _Deferred(source, flags))
