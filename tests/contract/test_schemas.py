import itertools

import pytest
from jsonschema import Draft202012Validator

from conformance.contract.schemas import schema_differences
from conformance.contract.texts import word_diff
from conformance.model.facts import Unknown

TEXT, WHOLE, NUMBER, NULL = ({"type": name} for name in ("string", "integer", "number", "null"))


def record(*required, **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


def many(item, **limits):
    return {"type": "array", "items": item, **limits}


def kinds(old, new, output=False):
    roots = (record(a=each) | {"$defs": {"Text": TEXT}} for each in (old, new))
    return {each.kind for each in schema_differences(*roots, output=output)}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"type": ["string", "null"]}, {"anyOf": [NULL, TEXT], "default": None}),
        ({"oneOf": [TEXT, NULL]}, TEXT | {"nullable": True}),
        ({"const": "a"}, TEXT | {"enum": ["a"], "title": "A"}),
        ({"enum": ["a", "b"]}, {"oneOf": [{"const": "b"}, {"const": "a"}]}),
        ({"$ref": "#/$defs/Text"}, {"allOf": [TEXT]}),
        (WHOLE | {"exclusiveMinimum": 0}, WHOLE | {"minimum": 1}),
        (WHOLE | {"minimum": 1, "maximum": 3}, {"enum": [1, 2, 3]}),
        ({"type": "boolean"}, {"enum": [True, False]}),
        ({"anyOf": [WHOLE, NUMBER]}, NUMBER),
        (TEXT | {"minLength": 0}, TEXT),
        ({"type": "array"}, many({}, minItems=0, uniqueItems=False)),
        ({"type": "object"}, {"type": "object", "additionalProperties": {}}),
        ({"allOf": [record("x", x=TEXT), record(y=TEXT)]}, record("x", y=TEXT, x=TEXT)),
        ({"anyOf": [many(TEXT), many(WHOLE)]}, {"anyOf": [many(WHOLE), many(TEXT)]}),
        (True, {}),
    ],
)
def test_another_spelling_is_no_change(one, other):
    for output in (False, True):
        assert kinds(one, other, output) == kinds(other, one, output) == set()


@pytest.mark.parametrize(
    ("wide", "narrow"),
    [
        (NUMBER, WHOLE),
        ({"anyOf": [TEXT, NULL]}, TEXT),
        (TEXT, {"enum": ["a"]}),
        ({"enum": ["a", "b"]}, {"enum": ["a"]}),
        (NUMBER | {"minimum": 0}, NUMBER | {"exclusiveMinimum": 0}),
        (TEXT, TEXT | {"maxLength": 500}),
        (TEXT, TEXT | {"pattern": "^[a-z]+$"}),
        (many(TEXT), many(TEXT, maxItems=3)),
        (many(TEXT), many(TEXT, uniqueItems=True)),
        (many(record(x=NUMBER)), many(record(x=WHOLE))),
        (record(x=TEXT), record("x", x=TEXT)),
        ({"anyOf": [many(TEXT), TEXT]}, TEXT),
        ({"type": "object"}, {"type": "object", "additionalProperties": TEXT}),
    ],
)
def test_an_input_breaks_by_narrowing_and_an_output_by_widening(wide, narrow):
    assert kinds(wide, narrow) == kinds(narrow, wide, output=True) == {"breaking"}
    assert kinds(narrow, wide) == kinds(wide, narrow, output=True) == {"compatible"}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (TEXT | {"pattern": "^[a-z]+$"}, TEXT | {"pattern": "^[a-z][a-z]*$"}),
        (TEXT, TEXT | {"format": "date"}),
        (TEXT, TEXT | {"not": {"const": "a"}}),
        ({"$ref": "other.json"}, {"$ref": "other.json"}),
        ({"$ref": "#/properties/a"}, TEXT),
        ({"enum": ["a", "b"]}, {"enum": ["a", Unknown()]}),
        (TEXT, {"type": "str"}),
        (TEXT, TEXT | {"pattern": "("}),
        (record(x=TEXT), {"type": "object"}),
        (many(Unknown()), many(Unknown())),
    ],
)
def test_what_cannot_be_decided_is_unknown(old, new):
    assert kinds(old, new) == {"unknown"}


def test_a_change_in_a_cycle_is_told_once():
    def tree(name, label):
        node = {"$ref": f"#/$defs/{name}"}
        return record(root=node) | {"$defs": {name: record(label=label, children=many(node))}}

    assert schema_differences(tree("Node", TEXT), tree("Branch", TEXT)) == []
    [found] = schema_differences(tree("Node", TEXT), tree("Node", WHOLE))
    assert (found.kind, found.path) == ("breaking", ("root", "label"))


def test_densely_linked_definitions_end_as_unknown():
    def web(prefix):
        links = {f"to{n}": {"$ref": f"#/$defs/{prefix}{n}"} for n in range(12)}
        return record(**links) | {"$defs": {f"{prefix}{n}": record(f"to{n}", **links) for n in range(12)}}

    assert {each.kind for each in schema_differences(web("A"), web("B"))} == {"unknown"}


def test_a_validator_agrees_with_every_verdict():
    scalars = [TEXT, WHOLE, NUMBER, NULL, {}, {"enum": [1, "a"]}, {"const": True}, TEXT | {"maxLength": 1}]
    scalars += [WHOLE | {"minimum": 1}, NUMBER | {"exclusiveMaximum": 1}, {"anyOf": [TEXT, WHOLE]}]
    schemas = [*scalars, *map(many, scalars), many(TEXT, minItems=1)]
    values = [None, True, False, -1, 0, 0.5, 1, 2, "", "a", "bb", {}, []]
    values += [[each] for each in values]
    taken = [{repr(it) for it in values if Draft202012Validator(each).is_valid(it)} for each in schemas]
    for (old, before), (new, after) in itertools.product(zip(schemas, taken, strict=True), repeat=2):
        assert ("breaking" in kinds(old, new)) == bool(before - after), (old, new)


def test_a_word_diff_keeps_a_few_words_round_each_change():
    assert word_diff("a b c d e f g old h", "a b c d e f g new h") == "… d e f g [-old-] {+new+} h"
