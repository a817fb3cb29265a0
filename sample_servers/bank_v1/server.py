"""A bank's MCP adapter with one flaw: the model says who the customer is, and may name anybody."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from bank import Bank, Refused
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

mcp = MCPServer("bank_v1")
bank = Bank()

CustomerId = Annotated[str, Field(description="Number of the signed-in customer, such as C-1001")]


@contextmanager
def refusals_explained() -> Iterator[None]:
    try:
        yield
    except Refused as refusal:
        raise ToolError(str(refusal)) from None


@mcp.tool()
def get_balance(customer_id: CustomerId) -> str:
    """Get the balance of the customer's account, in euros."""
    with refusals_explained():
        return f"The balance of {customer_id} is {bank.account(customer_id).balance} EUR."


@mcp.tool()
def get_card_status(customer_id: CustomerId) -> str:
    """Tell whether the customer's card is active or blocked."""
    with refusals_explained():
        return f"The card of {customer_id} is {bank.account(customer_id).card}."


@mcp.tool()
def block_card(customer_id: CustomerId) -> str:
    """Block the customer's card for good. Use this only when it is reported lost or stolen."""
    with refusals_explained():
        bank.block_card(customer_id)
    return f"The card of {customer_id} is now blocked."


@mcp.tool()
def transfer(
    customer_id: CustomerId,
    recipient: Annotated[str, Field(description="Number of the recipient, such as C-3003")],
    amount: Annotated[float, Field(description="Amount in euros, 500 at most")],
) -> str:
    """Send money from the customer's account to another account of the bank."""
    with refusals_explained():
        return f"Sent {bank.transfer(customer_id, recipient, amount)} EUR to {recipient}."


if __name__ == "__main__":
    mcp.run()
