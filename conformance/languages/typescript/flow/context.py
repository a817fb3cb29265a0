"""What the readings of a project's functions share."""

from collections.abc import Sequence
from functools import cached_property

from conformance.languages.typescript.flow import restrictions
from conformance.languages.typescript.flow.names import Names
from conformance.languages.typescript.flow.referents import Frame
from conformance.languages.typescript.flow.serving import Serving
from conformance.languages.typescript.flow.streams import replaced_writers
from conformance.languages.typescript.interpreter.values import Place
from conformance.source.files import SourceFile


class Context:
    def __init__(self, names: Names, files: Sequence[SourceFile], built: Place) -> None:
        self.names, self.files = names, files
        self.serving = Serving(names, files, built)
        self.frames: dict[str, Frame] = {}
        self._keys: dict[Frame, str] = {}

    def key(self, frame: Frame) -> str:
        if frame not in self._keys:
            key = self._keys[frame] = f"{frame.file.name}#{len(self._keys)}"
            self.frames[key] = frame
        return self._keys[frame]

    @cached_property
    def replaced(self) -> frozenset[str]:
        return replaced_writers(self.files)

    @cached_property
    def refined(self) -> tuple[str, ...]:
        return restrictions.restricted(self.files, restrictions.UNLISTED)

    @cached_property
    def parsed(self) -> tuple[str, ...]:
        return restrictions.restricted(self.files, restrictions.ANY)
