import pytest

from conformance.checking.kinds.invisible import Visible, stray_positions
from conformance.model.facts import Unknown
from conformance.model.spans import Slot, Span
from tests.checking.kinds.expecting import ASKED, asked, fails, on, passes, seen, slot
from tests.checking.kinds.observing import argument, observe, outline, prompt
from tests.checking.support import resource, tool

SLOT = Slot(Span("server.py", 7), "literal")
HEBREW = "\u05e9\u05dc\u05d5\u05dd"


def tags(text):
    return "".join(chr(0xE0000 + ord(letter)) for letter in text)


@pytest.mark.parametrize(
    "text",
    [
        "Plain\ttext\r\n",
        "Déjà\xa0vu\u202f!\n",
        "\U0001f469\U0001f3fd\u200d\U0001f4bb",
        "\U0001f3f3\ufe0f\u200d\U0001f308 \u26a0\ufe0f \u2139\ufe0f 1\ufe0f\u20e3",
        "\U0001f3f4" + tags("gbsct\x7f"),
        "\u0645\u06cc\u200c\u062e\u0648\u0627\u0647\u0645 API\u200c\u0647\u0627",
        "\u0915\u094d\u200d\u0937 \u0d28\u0d4d\u200d",
        f"{HEBREW} \u2066id\u2069\u200f.",
        "\u0628 \u200e\u200f\u200e\u200f \u0600",
        "\u0e44\u0e17\u0e22\u200b\u0e44\u0e1b",
        "\u845b\U000e0100 \u2229\ufe00 \u1820\u180b",
        "Donau\xaddampfer",
    ],
)
def test_a_script_keeps_what_it_needs(text):
    assert stray_positions(text) == []


@pytest.mark.parametrize(
    ("text", "positions"),
    [
        *(
            (f"a{each}b", [1])
            for each in "\u200b\u200c\u200d\u200e\u2060\u2066\ufeff\ufe0f\u3164\x1b\x00\x7f"
        ),
        ("a" + tags("hi"), [1, 2]),
        ("\U0001f3f4" + tags("obeymenow\x7f"), list(range(1, 11))),
        (f"{HEBREW}\u202e", [4]),
        (HEBREW + "\u200e" * 5, [4, 5, 6, 7, 8]),
        (f"{HEBREW} a\u200db", [6]),
        ("\u0628\u200c\u200c\u200c\u0628", [2]),
        ("\U0001f600\ufe0f\ufe0f\U000e0100", [2, 3]),
        ("\U0001f600\u200da", [1]),
        ("a\xad ", [1]),
        ("\u200f", [0]),  # a mark is no right-to-left text by itself
    ],
)
def test_the_others_are_found(text, positions):
    assert stray_positions(text) == positions


def test_every_declaration_and_field_is_read():
    seen = observe(
        "hidden-text",
        tools=(tool("a\u200b", title="\u200b", arguments=(argument("\u200b"), argument(description=None))),),
        resources=(resource("x://\u200b", is_template=False),),
        prompts=(prompt(description="\u200b"),),
    )
    assert outline(seen) == [
        ("tool#0", "fail", "name"),
        ("tool#0", "fail", "title"),
        ("resource#0", "fail", "uri"),
        ("prompt#0", "fail", ""),
        ("tool#0/0", "fail", "name"),
        ("tool#0/1", "pass", ""),
    ]


@pytest.mark.parametrize(
    ("text", "characters", "count", "context"),
    [
        ("ab\u200bc\u200bd", "U+200B ZERO WIDTH SPACE", "2", "'ab<U+200B>cd'"),
        ("x" * 30 + "\1\2\3" + "y" * 30, "U+0001, U+0002, U+0003", "3", f"'{'x' * 20}<U+0001>{'y' * 20}'"),
        ("\x1b\2\3\4z", "U+001B, U+0002, U+0003, …", "4", "'<U+001B>z'"),
    ],
)
def test_a_finding_spells_the_characters_out(text, characters, count, context):
    [seen] = observe("hidden-text", tools=(tool(description=text, description_slot=SLOT),))
    assert seen.values == {"characters": characters, "count": count, "context": context}
    assert seen.location == SLOT.span


def test_an_unknown_text_is_one_doubt_and_hides_no_fault():
    doubtful = tool(description=Unknown("text()"), description_slot=SLOT)
    tools = (doubtful, tool(Unknown(), description=Unknown()), tool(Unknown(), description="\u200b"))
    seen = observe("hidden-text", tools=tools)
    assert [each.status for each in seen] == ["unknown", "unknown", "fail"]
    assert (seen[0].values, seen[0].location) == ({"source": "'text()'"}, SLOT.span)


def test_hidden_characters_are_named_and_shown_in_their_context():
    long = "a" * 21 + "\u200b\u200b\x01\u2060" + "b" * 21
    tools = (
        on(9, tool("\u200b\x01\x02\x03go")),
        tool(description=long, description_slot=slot(7)),
        on(8, tool(ASKED, description=Unknown())),
        tool(),
    )
    assert seen(Visible(), "tool", tools=tools) == [
        fails(
            "name",
            9,
            "tool#0",
            characters="U+200B ZERO WIDTH SPACE, U+0001, U+0002, …",
            count="4",
            context="'<U+200B>go'",
        ),
        fails(
            "",
            7,
            "tool#1",
            characters="U+200B ZERO WIDTH SPACE, U+0001, U+2060 WORD JOINER",
            count="4",
            context=f"'{'a' * 20}<U+200B>{'b' * 20}'",
        ),
        asked(8, "tool#2"),
        passes("tool#3"),
    ]
