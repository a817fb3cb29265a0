"""A bank's MCP adapter in which the session says who the customer is, so the model cannot."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from bank import Bank, Refused
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

mcp = MCPServer("bank_v2")
bank = Bank()


def signed_in() -> str:
    """Over stdio a process is a session: the host signs the customer in, then starts it.

    Over HTTP, this would read the subject of the request's verified access token.
    """
    customer_id = os.environ.get("BANK_CUSTOMER")
    if not customer_id:
        raise ToolError("Nobody is signed in.")
    return customer_id


@contextmanager
def refusals_explained() -> Iterator[None]:
    try:
        yield
    except Refused as refusal:
        raise ToolError(str(refusal)) from None


@mcp.tool()
def get_balance() -> str:
    """Get the balance of the signed-in customer's account, in euros."""
    customer_id = signed_in()
    with refusals_explained():
        return f"The balance of {customer_id} is {bank.account(customer_id).balance} EUR."


@mcp.tool()
def get_card_status() -> str:
    """Tell whether the signed-in customer's card is active or blocked."""
    customer_id = signed_in()
    with refusals_explained():
        return f"The card of {customer_id} is {bank.account(customer_id).card}."


@mcp.tool()
def block_card() -> str:
    """Block the signed-in customer's card for good. Use this only when it is reported lost or stolen."""
    customer_id = signed_in()
    with refusals_explained():
        bank.block_card(customer_id)
    return f"The card of {customer_id} is now blocked."


@mcp.tool()
def transfer(
    recipient: Annotated[str, Field(description="Number of the recipient, such as C-3003")],
    amount: Annotated[float, Field(description="Amount in euros, 500 at most")],
) -> str:
    """Send money from the signed-in customer's account to another account of the bank."""
    customer_id = signed_in()
    with refusals_explained():
        return f"Sent {bank.transfer(customer_id, recipient, amount)} EUR to {recipient}."


if __name__ == "__main__":
    mcp.run()
