from conformance.compare.templates import fill


def test_braces_survive():
    code = 'f"{task}" ${task} service://{name} {"a": {"b": 1}} new int[][] {{1}} {}'
    fields = {"task": "{{tools}} \\1", "tools": ["a", "b"]}
    assert fill(code + r" \{{x}} {{ task }} {{tools}}", fields) == code + " {{x}} {{tools}} \\1 a, b"
