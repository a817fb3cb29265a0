from typing import Annotated

from fastmcp import FastMCP

mcp = FastMCP("books")
BOOKS: dict[str, str] = {}


@mcp.tool(name="findBook")
def find_book(isbn: Annotated[str, "ISBN of the book, without dashes"]) -> str:
    return BOOKS.get(isbn, "No book was found.")
