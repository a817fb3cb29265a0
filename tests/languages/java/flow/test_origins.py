"""Where a function's summary says that its values come from."""

import msgspec
import pytest

from conformance.model.code import Store
from conformance.model.origins import UNTRACED, Constant, Field, Items, Joined, OneOf, Parameter, Result
from tests.languages.java.flow.support import SERVE, handler_summary, sdk, server_with

A, B, THIS = Parameter("a"), Parameter("b"), Parameter("this")
X = Constant("x")


@pytest.mark.parametrize(
    ("statements", "expected"),
    [
        ('return "x" + a;', Joined((X, A))),
        ("var s = a; s += b; return s;", Joined((A, B))),
        ("var s = a; s = b; return s;", B),
        ("return o == null ? a : b;", OneOf((A, B))),
        ("var s = a; if (o == null) s = b; return s;", OneOf((B, A))),
        ('var s = a; if (o == null) s = b; else s = "x"; return s;', OneOf((B, X))),
        ("var s = a; if (o == null) { s = b; throw null; } return s;", A),
        ('var s = a; switch (b) { case "1": s = b; break; default: s = "x"; } return s;', OneOf((B, X))),
        ('return switch (b) { case "1" -> a; default -> { yield b; } };', OneOf((A, B))),
        ('var s = a; try { s = b; } catch (Error e) { s = "x"; } return s;', OneOf((B, X))),
        ("String s = a, r = a; while (o != null) { r = s; s = b; } return r;", OneOf((A, B))),
        ('var s = new StringBuilder("x"); s.append(a).append(b); return s.toString();', Joined((X, A, B))),
        (
            'var s = new StringBuffer("x"); if (o != null) s.append(a); return s.toString();',
            Joined((X, OneOf((A, Constant(""))))),
        ),
        ('return String.format("x%2$s%1$s", a, b);', Joined((X, B, A))),
        ('return "x%d%s".formatted(o, b);', Joined((X, UNTRACED, B))),
        ('return java.text.MessageFormat.format("x{1}", a, b);', Joined((X, B))),
        ('return new String[] {"x", a};', Items((X, A))),
        (
            'var l = new ArrayList<>(List.of("x")); if (o != null) l.add(a); l.add(b); return l;',
            Items((X, A, B)),
        ),
        ("for (var s : List.of(a)) return s;", Field("", of=Items((A,)))),
        ("if (o instanceof String s) return s;", Parameter("o")),
        ("return held;", Field("held", "demo.Mcp.held", THIS)),
        ("return Mcp.shared;", Field("shared", "demo.Mcp.shared")),
    ],
)
def test_a_result(statements, expected):
    assert handler_summary(server_with(statements, "String held; static String shared;")).result == expected


@pytest.mark.parametrize("consumer", ["s -> f(s)", "this::f"])
def test_a_consumer_takes_the_elements(consumer):
    call = handler_summary(server_with(f"List.of(a).forEach({consumer});", "void f(String given) {}")).calls[
        1
    ]
    assert [(each.name, each.value) for each in call.arguments] == [("given", Field("", of=Items((A,))))]


def test_a_call_is_its_own_result():
    summary = handler_summary(server_with("return a.trim();"))
    assert (summary.result, summary.calls[0].receiver) == (Result(summary.calls[0].location), A)


def test_a_handler_that_is_a_lambda_has_parameters():
    assert handler_summary(sdk(SERVE.replace("-> null", "-> a"))).result == A


@pytest.mark.parametrize(
    ("statements", "expected"),
    [
        ("if (a == null || !(b == a)) {}", [("truth", A), ("equals", B), ("equals", A)]),
        ("assert a != b;", [("equals", A), ("equals", B)]),
        ("switch (a) { default: }", [("equals", A)]),
        ("boolean none = a == null; while (none) {}", [("truth", A)]),
        ("boolean none = a == null;", []),
    ],
)
def test_checks(statements, expected):
    assert [(each.test, each.value) for each in handler_summary(server_with(statements)).checks] == expected


@pytest.mark.parametrize(
    ("statement", "declaration"),
    [
        ("new A(a)", "record A(String s) {}"),
        ("new A(a)", "record A(String s) { A {} }"),
        ("new A(a)", "@lombok.RequiredArgsConstructor class A { int other; final String s; }"),
        ("new A().setS(a)", "@lombok.Data class A { String s; }"),
        ("A.builder().s(a)", "@lombok.Builder class A { String s; }"),
    ],
)
def test_generated_members_store_their_arguments(statement, declaration):
    server = server_with(f"{statement};", A=declaration)
    call = handler_summary(server).calls[-1]
    assert [(each.name, each.value) for each in call.arguments] == [("s", A)]
    assert Store("demo.A.s", Parameter("s")) in server.code.summary(call.callee).stores


@pytest.mark.parametrize(
    "statements",
    [
        "s = s + s;" * 300,
        'if (o == null) s = "(" + s + ")";' * 300,
        "s = List.of(s, s);" * 300,
        "s = s.next;" * 1000,
        "while (o != null) { s += b;" * 300 + "}" * 300,
    ],
    ids=["doubled", "wrapped", "nested", "chained", "looped"],
)
def test_origins_stay_small_and_keep_their_parameter(statements):
    encoded = msgspec.json.encode(handler_summary(server_with(f"var s = a; {statements} return s;")).result)
    assert len(encoded) < 10_000
    assert msgspec.json.encode(A) in encoded
