from fastmcp import FastMCP
from fastmcp.exceptions import ToolError
from pydantic import BaseModel, Field
from store import Colour, Note, Store

mcp = FastMCP(name="notes", mask_error_details=True)
store = Store(limit=100)
store.add(Note(text="Welcome", colour=Colour.RED))


class Room(BaseModel):
    left: int = Field(ge=0)


@mcp.tool(tags={"write"})
def add_note(text: str = Field(description="What the note says")) -> Room:
    """Keep one note, and say how many more fit."""
    if not text:
        raise ToolError("the note is empty")
    return Room(left=store.add(Note(text)))


@mcp.prompt
def summarise() -> str:
    """Ask for a summary of the notes."""
    return "Summarise my notes."


if __name__ == "__main__":
    mcp.run(show_banner=False)
