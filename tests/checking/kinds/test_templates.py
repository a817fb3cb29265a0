import pytest
from msgspec.structs import replace

from conformance.checking.kinds.templates import UriBinding
from conformance.model.facts import Binding, Unknown
from tests.checking.kinds.expecting import ASKED, asked, fails, passes, seen, slot
from tests.checking.support import resource, tool


@pytest.mark.parametrize(
    ("is_template", "binding", "case", "values"),
    [
        (True, {"invalid_expressions": ("{a b}", "{}")}, "invalid", ("", "", "'{a b}', '{}'")),
        (False, {"invalid_expressions": ("{}",), "parameters": ("p",)}, "invalid", ("", "'p'", "'{}'")),
        (False, {"parameters": ("p",)}, "fixed", ("", "'p'", "")),
        (True, {"variables": ()}, "no-variable", ("", "", "")),
        (True, {"unmatched_variables": ("v",)}, "variables", ("'v'", "", "")),
        (True, {"parameters": ("v", "p"), "unmatched_parameters": ("p",)}, "parameters", ("", "'p'", "")),
        (True, {"unmatched_variables": ("v",), "unmatched_parameters": ("p",)}, "", ("'v'", "'p'", "")),
    ],
)
def test_a_uri_that_disagrees_with_its_handler(is_template, binding, case, values):
    item = resource(
        is_template=is_template, binding=Binding(**{"variables": ("v",)} | binding), uri_slot=slot(7)
    )
    named = dict(zip(("variables", "parameters", "expressions"), values, strict=True))
    assert seen(UriBinding(), resources=(item,)) == [fails(case, 7, "resource#0", **named)]


def test_an_unknown_binding_matters_unless_the_resource_is_fixed_and_has_no_handler():
    inert = resource(is_template=False, handler=None, binding=ASKED, uri_slot=slot(7))
    changes = (
        {},
        {"is_template": True},
        {"uri": Unknown()},
        {"handler": tool().handler},
        {"binding": Binding(invalid_expressions=("{}",))},
    )
    assert seen(UriBinding(), resources=(*(replace(inert, **each) for each in changes), resource())) == [
        *(asked(7, f"resource#{rank}") for rank in (1, 2, 3)),
        passes("resource#5"),
    ]
