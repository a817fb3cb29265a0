from dataclasses import dataclass, field
from enum import StrEnum


class Colour(StrEnum):
    RED = "red"
    BLUE = "blue"


@dataclass
class Note:
    text: str
    colour: Colour = Colour.BLUE
    tags: list[str] = field(default_factory=list)


class Store:
    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.notes: list[Note] = []

    def add(self, note: Note) -> int:
        self.notes.append(note)
        return self.limit - len(self.notes)
