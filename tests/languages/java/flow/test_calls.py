import pytest

from conformance.analysis.graph import everything
from conformance.languages.java.symbols.names import Names
from conformance.model.origins import Constant
from tests.languages.java.flow.support import handler_summary, server_with


def handler_calls(server):
    return handler_summary(server).calls


def reached(server):
    return [server.code.function(call.callee) for call in handler_calls(server) if call.kind == "project"]


@pytest.mark.parametrize(
    ("statements", "callee"),
    [
        ("readString(p);", "java.nio.file.Files.readString"),
        ("java.nio.file.Files.lines(p);", "java.nio.file.Files.lines"),
        ('new FileReader("a");', "java.io.FileReader.new"),
        ("var f = p.toFile(); f.delete();", "java.io.File.delete"),
        ("((Connection) o).commit();", "java.sql.Connection.commit"),
        ("if (o instanceof File f) f.delete();", "java.io.File.delete"),
        ("switch (o) { case File f -> f.delete(); default -> {} }", "java.io.File.delete"),
        ("for (var f : this.files) f.delete();", "java.io.File.delete"),
        ("files.stream().forEach(f -> f.delete());", "java.io.File.delete"),
        ("files.forEach(File::delete);", "java.io.File.delete"),
        ("files.forEach(FileReader::new);", "java.io.FileReader.new"),
        ("{ String files; } files.clear();", "java.util.List.clear"),
        ("new Thread() { public void run() { p.toFile(); } };", "java.nio.file.Path.toFile"),
        ('getClass().getClassLoader().getResource("a");', "java.lang.ClassLoader.getResource"),
        ('URI.create("a").toURL().openStream();', "java.net.URL.openStream"),
        ("HttpClient.newBuilder().version(null).build().send(null, null);", "java.net.http.HttpClient.send"),
        ("System.out.println();", "java.lang.System.out.println"),
        (
            'try (var c = DriverManager.getConnection(""); var s = c.prepareStatement("")) { s.execute(); }',
            "java.sql.PreparedStatement.execute",
        ),
    ],
)
def test_external_calls(statements, callee):
    last = handler_calls(server_with(statements, "List<File> files;"))
    assert ("external", callee) in [(call.kind, call.callee) for call in last]


def test_an_unknown_receiver_is_unresolved():
    call = handler_calls(server_with("org.other.Thing.make().load();"))[-1]
    assert (call.kind, call.callee) == ("unresolved", "load")


def test_a_project_class_hides_a_library_one():
    server = server_with("Files.lines(p);", Files="class Files { static void lines(Object p) {} }")
    assert [each.name for each in reached(server)] == ["Files.lines"]


def test_argument_types_and_values():
    server = server_with(
        'var f = DATA.toFile(); new Scanner(f, "UTF-8");', 'static Path DATA = Path.of("/a" + "/b");'
    )
    call = handler_calls(server)[-1]
    assert [each.type for each in call.arguments] == ["java.io.File", "java.lang.String"]
    assert call.arguments[1].value == Constant("UTF-8")


def test_abstract_calls_go_to_implementations():
    server = server_with(
        'store.get("a");',
        "Store<String> store;",
        Store="""interface Store<K> { String get(K key); }
            class Disk implements Store<String> { public String get(String key) { return ""; } }
            class Base { public String get(String key) { return ""; } }
            class Heir extends Base implements Store<String> {}""",
    )
    assert [each.name for each in reached(server)] == ["Disk.get", "Base.get"]


@pytest.mark.parametrize(("argument", "lines"), [('"a"', [2]), ("p", [3]), ("1, 2", [4]), ("x.y()", [2, 3])])
def test_overloads(argument, lines):
    other = """class A { static void f(String s) {}
        static void f(java.nio.file.Path p) {}
        static void f(int a, int b) {} }"""
    assert [each.location.line for each in reached(server_with(f"A.f({argument});", A=other))] == lines


@pytest.mark.parametrize(
    ("declaration", "callees"),
    [
        ("class A implements org.lib.Repository<String> {}", ["org.lib.Repository.getAll"]),
        ("interface A extends org.lib.Repository { String getAll(); }", ["org.lib.Repository.getAll"]),
        ("@org.lib.RestClient interface A { String getAll(); }", ["org.lib.RestClient.getAll"]),
        ("@lombok.Data class A extends org.lib.Entity { String all; }", []),
        ("record A(String getAll) {}", []),
    ],
)
def test_methods_that_nobody_wrote(declaration, callees):
    server = server_with("held.getAll();", "A held;", A=declaration)
    (call,) = handler_calls(server)
    assert server.code.function(call.callee).unit == "demo.A"
    assert [each.callee for each in server.code.summary(call.callee).calls] == callees


def test_initialisers_of_units_reached():
    server = server_with(
        "return A.rows + B.CONSTANT;",
        A="""class A { static String rows = Lib.a(); static { Lib.b(); } { Lib.c(); } A() { Lib.d(); }
            @jakarta.annotation.PostConstruct void ready() { Lib.e(); }
            void start(@jakarta.enterprise.event.Observes io.quarkus.runtime.StartupEvent event) { Lib.f(); }
            void unused() { Lib.g(); } }""",
        B='class B { static final String CONSTANT = ""; }',
    )
    code = server.code
    calls = [call for key in code.unit("demo.A").initialisers for call in code.summary(key).calls]
    assert [call.callee for call in calls if call.kind != "project"] == list("abcdef")
    assert {it.function.unit: it.in_adapter for it in everything(server)} == {
        "demo.Mcp": True,
        "demo.A": False,
    }


def test_deep_code_and_cyclic_classes():
    server = server_with(
        "p" + ".normalize()" * 3000 + "; new A().f();", A="class A extends B {} class B extends A {}"
    )
    assert len(handler_calls(server)) == 3002


def test_a_long_inheritance_chain_is_not_walked_for_each_name(monkeypatch):
    asked, lineage = set(), Names.lineage
    monkeypatch.setattr(Names, "lineage", lambda names, owner: asked.add(owner) or lineage(names, owner))
    chain = "".join(f"class C{rank + 1} extends C{rank} {{}}" for rank in range(300))
    server = server_with("c.f();", "C300 c;", C0="class C0 { void f() {} }" + chain)
    assert [each.name for each in reached(server)] == ["C0.f"]
    assert len(asked) < 10


def test_an_answer_does_not_depend_on_what_was_asked_before():
    first, second = (
        server_with("new A().f(a);", A="class A { String s; void f(String x) { s = x; } }").code for _ in "12"
    )
    keys = first.declared()
    assert [second.summary(key) for key in keys[::-1]] == [first.summary(key) for key in keys][::-1]
    assert first.function("demo.A.missing#7") is None


def test_arguments_are_named_after_their_parameters():
    (call,) = handler_calls(server_with("f(a, b, a);", "void f(String first, String... rest) {}"))
    assert [each.name for each in call.arguments] == ["first", "rest", "rest"]
