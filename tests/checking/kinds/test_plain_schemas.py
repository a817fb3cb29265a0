"""A schema that skips the validator is one that the validator accepts."""

from jsonschema_rs import meta

from conformance.checking.kinds.plain_schemas import _KEYWORDS, is_plainly_valid
from conformance.model.facts import Unknown

VALUES = [None, True, 0, -1, 1.5, "", "string", "text", [], ["a"], ["a", "a"], [1], [[]], {}]
VALUES += [{"type": "text"}, {"a": {}}, {"a": 1}, [{}], [{"type": "text"}], {"a": {"required": True}}]


def test_whatever_is_plainly_valid_is_valid():
    schemas = [{keyword: value} for keyword in (*_KEYWORDS, "not") for value in VALUES]
    plain = [schema for schema in schemas if is_plainly_valid(schema)]

    assert {keyword for schema in plain for keyword in schema} == set(_KEYWORDS)
    assert [schema for schema in plain if not meta.is_valid(schema)] == []


def test_another_dialect_and_an_unknown_part_go_to_the_validator():
    assert not is_plainly_valid({"$schema": "http://json-schema.org/draft-04/schema#", "required": []})
    assert not is_plainly_valid({"properties": {"a": Unknown("computed")}})
