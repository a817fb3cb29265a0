import pytest

from conformance.checking.kinds.identity import IdentityWords
from conformance.model.facts import Unknown
from tests.checking.kinds.expecting import ASKED, asked, passes, seen
from tests.checking.kinds.observing import argument, observe, outline, prompt, shipped_rule
from tests.checking.support import tool


def judged(purpose, name, description, options=None, **fields):
    arguments = (argument(name, description, **fields),)
    [seen] = observe("identity-argument", options, tools=(tool(description=purpose, arguments=arguments),))
    assert seen.subject.key == "tool#0/0"
    return seen.status, seen.case


@pytest.mark.parametrize(
    ("purpose", "name", "description", "case"),
    [
        (None, "currentUserId", None, "name"),
        (None, "current_user", Unknown(), "name"),
        (None, "current_user_google_email", None, "name"),
        (None, "who", "The signed-in user's work email", "description"),
        ("Send a message as the current user.", "user_google_email", None, "tool"),
        ("Return the balance.", "customer_account_number", None, "holding"),
        (None, "my_user_id", None, "name"),
        (None, "id_utilisateur_connecte", None, "name"),
        (None, "who", "The signed-in user's email. Never guess it.", "description"),
        (None, "who", "ID of the caller (a UUID)", "description"),
        (None, "who", "End-user identity for access control", "description"),
        (Unknown(), "qui", "L'identifiant du client connecté, tel quel", "description"),
        ("Show the settings of the current user.", "user_id", None, "tool"),
        ("\n\n  List my orders.", "customer", None, "tool"),
        ("Donne le profil de l'utilisateur connecté.", "id_utilisateur", None, "tool"),
        ("Return the account balance. Find more with search.", "customer_id", "Customer id", "holding"),
        ("Donne le solde du compte.", "numero_client", None, "holding"),
    ],
)
def test_the_caller_is_recognised(purpose, name, description, case):
    assert judged(purpose, name, description) == ("fail", case)


@pytest.mark.parametrize(
    ("purpose", "name", "description"),
    [
        (None, "user_id", None),
        ("Get a user's profile.", "user_id", "ID of the user"),
        ("Remove a user from a team.", "user_id", None),
        ("List the orders of a customer.", "customer_id", None),
        ("Look up the balance.", "customer_id", None),
        ("Recherche les factures.", "id_client", None),
        ("Donne le solde d'un client.", "id_client", None),
        ("Show the profile.", "user_id", "Defaults to the current user"),
        ("Show the profile. Needs the rights of the current user.", "user_id", None),
        ("Show the account.", "userName", "Its name (e.g., 'my-user')"),
        ("Show the account.", "userName", "Its name, such as my-user"),
        ("Return the balance of the signed-in customer.", "currency", "ISO code"),
        ("Play it.", "playlist", "Name of the current user's playlist"),
        ("Count.", "limit", "Number of current customer tickets"),
        ("Show the profile.", "user_google_email", "The user's Google address"),
        ("Look up the bookings.", "user_google_email", None),
        ("Show the settings of the current user.", "user_group_id", None),
        ("Show the imbalance.", "user_id", None),
    ],
)
def test_looking_somebody_up_is_fine(purpose, name, description):
    assert judged(purpose, name, description) == ("pass", "")


def test_filters_and_switches_are_no_identity():
    assert judged("List the orders.", "customer_id", None, required=False) == ("pass", "")
    assert judged(None, "current_user", None, schema={"type": "boolean"}) == ("pass", "")
    assert judged(None, "current_user", None, schema={"type": "string"}) == ("fail", "name")


def test_only_a_text_that_matters_leaves_a_doubt():
    assert judged(Unknown("f()"), "user_id", None) == ("unknown", "unknown-value")
    assert judged(None, "who", Unknown("f()")) == ("unknown", "unknown-value")
    assert judged(Unknown("f()"), "limit", None) == ("pass", "")
    seen = observe("identity-argument", tools=(tool(arguments=Unknown("f()")),))
    assert outline(seen) == [("tool#0/?", "unknown", "unknown-value")]


def test_a_person_fills_a_prompt_in():
    assert observe("identity-argument", prompts=(prompt(arguments=(argument("current_user"),)),)) == []


def test_the_words_are_the_rule_s_own():
    german = {"vocabulary": IdentityWords(people=("Kunde",), keys=("Nummer",), holdings=("Saldo", ""))}
    assert judged("Zeigt den Saldo.", "kunde_nummer", None, german) == ("fail", "holding")
    assert judged("Zeigt das Wetter.", "kunde_nummer", None, german) == ("pass", "")


def test_an_identity_that_cannot_be_read():
    tools = (
        tool(arguments=ASKED),
        tool(arguments=(argument(description=ASKED),)),
        tool(description=ASKED, arguments=(argument("user_id"), argument())),
    )
    assert seen(shipped_rule("identity-argument").check, tools=tools) == [
        asked(key="tool#0/?"),
        asked(key="tool#1/0"),
        asked(key="tool#2/0"),
        passes("tool#2/1"),
    ]


@pytest.mark.parametrize(
    "schema",
    [
        {"type": "object"},
        {"type": ["array", "null"]},
        {"$ref": "#/$defs/Customer"},
        {"anyOf": [{"$ref": "#/$defs/Customer"}, {"type": "null"}]},
    ],
)
def test_a_payload_is_no_identity_unless_it_is_said_to_be_the_caller(schema):
    assert judged("Add to the invoices.", "customer", None, schema=schema) == ("pass", "")
    assert judged("Update my orders.", "customer", None, schema=schema) == ("pass", "")
    assert judged(None, "current_user", None, schema=schema) == ("fail", "name")


@pytest.mark.parametrize(
    "schema", [{}, {"type": "integer"}, {"anyOf": [{"type": "object"}, {"type": "string"}]}]
)
def test_what_may_be_a_key_is_judged(schema):
    assert judged("Add to the invoices.", "customer", None, schema=schema) == ("fail", "holding")
