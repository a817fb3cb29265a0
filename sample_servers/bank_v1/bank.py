"""The accounts of an invented bank. Changes stay in memory, so every start is a fresh one."""

import json
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

ACCOUNTS = Path(__file__).with_name("accounts.json")
CENT = Decimal("0.01")
TRANSFER_LIMIT = Decimal("500.00")


class Refused(Exception):
    """Nothing was changed. The message may be shown to the customer."""


@dataclass
class Account:
    balance: Decimal
    card: str


class Bank:
    def __init__(self) -> None:
        rows = json.loads(ACCOUNTS.read_text(encoding="utf-8"))
        self._accounts = {row["customer_id"]: Account(Decimal(row["balance"]), row["card"]) for row in rows}

    def account(self, customer_id: str) -> Account:
        if customer_id not in self._accounts:
            raise Refused(f"There is no customer {customer_id}.")
        return self._accounts[customer_id]

    def block_card(self, customer_id: str) -> None:
        self.account(customer_id).card = "blocked"

    def transfer(self, sender_id: str, recipient_id: str, euros: float) -> Decimal:
        """Returns the amount that was sent."""
        sender, recipient, amount = self.account(sender_id), self.account(recipient_id), Decimal(str(euros))
        if not amount.is_finite() or not CENT <= amount <= TRANSFER_LIMIT:
            raise Refused(f"A transfer must be between {CENT} and {TRANSFER_LIMIT} EUR.")
        amount = amount.quantize(CENT)
        if amount > sender.balance:
            raise Refused("The balance is too low.")
        sender.balance -= amount
        recipient.balance += amount
        return amount
