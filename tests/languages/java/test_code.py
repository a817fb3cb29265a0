import pytest

from conformance.languages.java.symbols.names import Names
from tests.languages.java.support import server_of

IMPORTS = """import java.io.*; import java.nio.file.*; import java.sql.*; import java.util.*;
import java.net.*; import java.net.http.*; import static java.nio.file.Files.readString;"""


def code_of(statements, members="", **others):
    return server_of(f"@Tool String t(Path p, Object o) {{ {statements} }} {members}", IMPORTS, **others).code


def handler_calls(code):
    return next(iter(code.functions.values())).calls


def reached(code):
    return [code.functions[call.callee] for call in handler_calls(code) if call.kind == "project"]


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
    last = handler_calls(code_of(statements, "List<File> files;"))
    assert ("external", callee) in [(call.kind, call.callee) for call in last]


def test_an_unknown_receiver_is_unresolved():
    call = handler_calls(code_of("org.other.Thing.make().load();"))[-1]
    assert (call.kind, call.callee) == ("unresolved", "load")


def test_a_project_class_hides_a_library_one():
    code = code_of("Files.lines(p);", Files="class Files { static void lines(Object p) {} }")
    assert [each.name for each in reached(code)] == ["Files.lines"]


def test_argument_types_and_texts():
    code = code_of(
        'var f = DATA.toFile(); new Scanner(f, "UTF-8");', 'static Path DATA = Path.of("/a" + "/b");'
    )
    call = handler_calls(code)[-1]
    assert (call.argument_types, call.texts) == (("java.io.File", "java.lang.String"), ("/a/b", "UTF-8"))


def test_abstract_calls_go_to_implementations():
    code = code_of(
        'store.get("a");',
        "Store<String> store;",
        Store="""interface Store<K> { String get(K key); }
            class Disk implements Store<String> { public String get(String key) { return ""; } }
            class Base { public String get(String key) { return ""; } }
            class Heir extends Base implements Store<String> {}""",
    )
    assert [each.name for each in reached(code)] == ["Disk.get", "Base.get"]


@pytest.mark.parametrize(("argument", "lines"), [('"a"', [2]), ("p", [3]), ("1, 2", [4]), ("x.y()", [2, 3])])
def test_overloads(argument, lines):
    other = """class A { static void f(String s) {}
        static void f(java.nio.file.Path p) {}
        static void f(int a, int b) {} }"""
    assert [each.location.line for each in reached(code_of(f"A.f({argument});", A=other))] == lines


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
    (function,) = reached(code_of("a.getAll();", "A a;", A=declaration))
    assert (function.unit, [call.callee for call in function.calls]) == ("demo.A", callees)


def test_initialisers_of_units_reached():
    code = code_of(
        "return A.rows + B.CONSTANT;",
        A="""class A { static String rows = Lib.a(); static { Lib.b(); } { Lib.c(); } A() { Lib.d(); }
            @jakarta.annotation.PostConstruct void ready() { Lib.e(); }
            void start(@jakarta.enterprise.event.Observes io.quarkus.runtime.StartupEvent event) { Lib.f(); }
            void unused() { Lib.g(); } }""",
        B='class B { static final String CONSTANT = ""; }',
    )
    made = [call.callee for each in code.functions.values() if each.initialiser for call in each.calls]
    assert made == list("abcdef")
    assert {key: unit.adapter for key, unit in code.units.items()} == {"demo.Mcp": True, "demo.A": False}


def test_deep_code_and_cyclic_classes():
    code = code_of(
        "p" + ".normalize()" * 3000 + "; new A().f();", A="class A extends B {} class B extends A {}"
    )
    assert len(handler_calls(code)) == 3002


def test_a_long_inheritance_chain_is_not_walked_for_each_name(monkeypatch):
    asked, lineage = set(), Names.lineage
    monkeypatch.setattr(Names, "lineage", lambda names, owner: asked.add(owner) or lineage(names, owner))
    chain = "".join(f"class C{rank + 1} extends C{rank} {{}}" for rank in range(300))
    code = code_of("c.f();", "C300 c;", C0="class C0 { void f() {} }" + chain)
    assert [each.name for each in reached(code)] == ["C0.f"]
    assert len(asked) < 10
