import pytest

from conformance.source.yaml_values import UnreadableYaml, yaml_documents


def flat(text):
    return [[(".".join(it.keys), it.text) for it in document] for document in yaml_documents(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", []),
        (
            "a: {b: OFF, c: [1, '2']}\n---\nd: ~\ne: []",
            [[("a.b", "OFF"), ("a.c", "1"), ("a.c", "2")], [("d", ""), ("e", "")]],
        ),
        ("a: |\n  b: 1\n", [[("a", "b: 1\n")]]),
        ("a:\tb\t\n", [[("a", "b")]]),
        ("a:\n  ~: 1\n  b: 2", [[("a", "1"), ("a.b", "2")]]),
        (
            "a: &a {x: 1, y: 2}\nb: {<<: [*a], x: 3}",
            [[("a.x", "1"), ("a.y", "2"), ("b.y", "2"), ("b.x", "3")]],
        ),
        ("a: !!python/name:os.getcwd b", [[("a", "b")]]),
    ],
)
def test_values_keep_their_spelling(text, expected):
    assert flat(text) == expected


def test_a_value_has_its_place():
    text = "é:\t 'b' # c"
    ((value,),) = yaml_documents(text)
    assert text[value.start : value.end] == "'b'"


def repeated(shape):
    return "a0: &a0 {x: 1}\n" + "".join(
        f"a{n + 1}: &a{n + 1} {shape % ', '.join([f'*a{n}'] * 9)}\n" for n in range(15)
    )


@pytest.mark.parametrize(
    "text",
    [
        "a: [",
        "a: *b",
        "a: \x01",
        'a: "\\UFFFFFFFF"',
        "&a [*a]",
        "[" * 60 + "]" * 60,
        "- " * 20_000,
        repeated("[%s]"),
        repeated("{<<: [%s]}"),
    ],
    ids=lambda text: text[:24],
)
def test_what_is_broken_or_endless_is_refused(text):
    with pytest.raises(UnreadableYaml):
        yaml_documents(text)
