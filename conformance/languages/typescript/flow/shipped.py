"""The files beside a project's modules."""

import posixpath
import re

from conformance.languages.shipping import ProjectFiles

_MAKES_FILES = (
    r"\b(?:(?:write|append|copy|output)(?:File|Json)|createWriteStream|rename|cp)(?:Sync)?\b|child_process"
)
_SETTING = re.compile(r"\bprocess\.(?:env|argv)\b")


class TypeScriptFiles(ProjectFiles):
    def resources(self, name: str, *, in_package: bool) -> tuple[str, ...]:
        return ()

    def package(self, name: str) -> str | None:
        return None

    def text(self, name: str) -> str | None:
        return self._text(name) if self._is_fixed(name) else None

    def lacks(self, name: str) -> bool:
        """Compiled code runs from another folder, so a file of that name anywhere may be the one."""
        base, manifests = posixpath.basename(name), self._tree.ending("package.json")
        if not manifests or any(
            re.search(rf"{re.escape(base)}|\b(?:cp|copy\w*|cpx|cpy)\b", it.text) for it in manifests
        ):
            return False
        is_elsewhere = any(posixpath.basename(it) == base for it in self._names or ())
        return not is_elsewhere and self._is_fixed(name) and self._is_absent(name)

    def may_add(self, key: str) -> bool:
        return True

    def _is_fixed(self, name: str) -> bool:
        naming = [it for it in self._sources if posixpath.basename(name) in it.text]
        return (
            bool(naming)
            and not self.mentions(_MAKES_FILES)
            and not any(_SETTING.search(it.text) for it in naming)
        )
