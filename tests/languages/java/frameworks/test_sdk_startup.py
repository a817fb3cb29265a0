"""What start-up code hands to the official SDK, through a project's own abstractions."""

import pytest

from conformance.languages.java.interpreter import state
from conformance.model.facts import Unknown
from conformance.source.tree import Tree
from tests.languages.java.frameworks.sdk_projects import HEADER, project, tool_of
from tests.languages.java.support import only_server

SHARED = """
interface Op { String id(); Object run(Object a); }
class Ping implements Op { public String id() { return "ping"; } public Object run(Object a) { return 1; } }
class Stop implements Op { public String id() { return "stop"; } public Object run(Object a) { return 2; } }
class Specs {
    static SyncToolSpecification named(String name) {
        return new SyncToolSpecification(new Tool(name, "Text", "{}"), (e, a) -> 0); }
    static SyncToolSpecification of(Op op) {
        return new SyncToolSpecification(new Tool(op.id(), "Text", "{}"), (e, a) -> op.run(a)); }
}"""


def listed(body, others=""):
    tools = only_server(project(body, others=SHARED + others)).tools
    return [(each.name, each.presence) for each in tools if isinstance(each.name, str)]


@pytest.mark.parametrize(
    ("body", "others"),
    [
        ("Stream.of(new Ping(), new Stop()).map(Specs::of).forEach(server::addTool);", ""),
        (
            """Map<String, Op> ops = new HashMap<>();
            for (Op op : new Op[] {new Ping(), new Stop()}) ops.put(op.id(), op);
            ops.forEach((name, op) -> server.addTool(Specs.of(op)));""",
            "",
        ),
        (
            "for (Kind k : Kind.values()) server.addTool(Specs.named(k.name().toLowerCase()));",
            "enum Kind { PING, STOP }",
        ),
        (
            """String[] names = "ping,stop".split(",");
            for (int i = 0; i < names.length; i++) server.addTool(Specs.named("%s".formatted(names[i])));""",
            "",
        ),
        (
            "new Child(server).all();",
            """class Base { McpSyncServer s; Base(McpSyncServer s) { this.s = s; }
                void put(String n) { s.addTool(Specs.named(n)); } }
            class Child extends Base { Child(McpSyncServer s) { super(s); }
                void all() { put("ping"); super.put(new StringBuilder("st").append("op").toString()); } }""",
        ),
        (
            """for (var m : Own.class.getDeclaredMethods()) { Mark mark = m.getAnnotation(Mark.class);
                if (mark == null) continue;
                server.addTool(Specs.named(mark.value().isEmpty() ? m.getName() : mark.value())); }""",
            """@Retention(RetentionPolicy.RUNTIME) @interface Mark { String value() default ""; }
            class Own { @Mark void ping() {} void hidden() {} @Mark("stop") void halt() {} }""",
        ),
        (
            """for (int n : List.of(1, 2))
                server.addTool(Specs.named(switch (n) { case 1 -> "ping"; default -> "stop"; }));""",
            "",
        ),
        (
            """server.addTool(Specs.named(System.getProperty("name", "ping")));
            String name = System.getenv("NAME"); if (name == null) name = "stop";
            server.addTool(Specs.named(name));""",
            "",
        ),
    ],
)
def test_ways_to_register(body, others):
    body = body.replace("Stream.", "java.util.stream.Stream.")
    assert listed(body, others) == [("ping", "served"), ("stop", "served")]


def test_an_undecided_condition_takes_both_branches():
    body = """if (far()) server.addTool(Specs.of(new Ping())); else server.addTool(Specs.of(new Stop()));
        if (1 > 2) server.addTool(Specs.named("never")); server.addTool(Specs.named("last"));"""
    assert listed(body) == [("ping", "conditional"), ("stop", "conditional"), ("last", "served")]


def test_a_registration_that_nothing_reaches_is_unknown():
    others = SHARED + 'class Idle { void add(McpSyncServer s) { s.addTool(Specs.named("idle")); } }'
    tools = only_server(project("McpServer.sync(null).tools(Specs.of(new Ping()));", others=others)).tools
    assert [each.name if isinstance(each.name, str) else None for each in tools] == ["ping", None]


def test_a_container_injects_its_beans_as_a_list():
    beans = SHARED.replace("class Ping", "@Component class Ping") + (
        """@Configuration class Wiring { @Bean List<SyncToolSpecification> tools(List<Op> ops) {
            return ops.stream().map(Specs::of).toList(); } }"""
    )
    tools = only_server(Tree.of({"App.java": HEADER + beans})).tools
    assert [each.name for each in tools if isinstance(each.name, str)] == ["ping"]


def test_services_and_resources_come_from_the_class_path():
    code = """class App { public static void main(String[] args) { var b = McpServer.sync(null);
        for (Op op : ServiceLoader.load(Op.class)) {
            var in = App.class.getResourceAsStream("/" + op.id() + ".json");
            b.toolCall(new Tool(op.id(), "Text", new String(in.readAllBytes())), (e, a) -> op.run(a));
        } } }"""
    files = {
        "pom.xml": "<project><artifactId>demo</artifactId></project>",
        "src/main/java/App.java": HEADER + code + SHARED.partition("class Specs")[0],
        "src/main/resources/META-INF/services/demo.Op": "demo.Stop # the only one\n",
        "src/main/resources/stop.json": '{"properties": {"host": {}}}',
    }
    (tool,) = only_server(Tree.of(files)).tools
    assert (tool.name, tool.arguments[0].name) == ("stop", "host")
    assert tool.handler.function.startswith("demo.Stop.run")


def test_definitions_read_from_json_into_a_record():
    body = r"""for (Def d : mapper.readValue("[{\"name\": \"ping\"}]", new TypeReference<List<Def>>() {}))
        server.addTool(Specs.named(d.name()));"""
    assert listed(body, "record Def(String name) {}") == [("ping", "served")]


def test_a_shared_handler_that_looks_the_tool_up_by_name():
    body = """Map<String, Op> ops = Map.of("ping", new Ping(), "stop", new Stop());
        for (Op op : ops.values()) server.addTool(new SyncToolSpecification(
            new Tool(op.id(), "Text", "{}"), (e, a) -> ops.get(a.name()).run(a)));"""
    tools = only_server(project(body, others=SHARED.partition("class Specs")[0])).tools
    assert [each.handler.function for each in tools] == ["demo.Ping.run#1", "demo.Stop.run#1"]


def test_a_host_calls_back_the_object_that_it_was_given():
    job = """class Job implements Runnable { final Op op; Job(Op op) { this.op = op; }
        @Override public void run() { McpServer.sync(null).tools(Specs.of(op)); } }"""
    assert listed("pool.submit(new Job(new Stop()));", job) == [("stop", "served")]


def test_a_name_made_by_a_regular_expression():
    name = '"PingHost".replaceAll("([a-z]+)([A-Z]+)", "$1_$2").toLowerCase()'
    assert listed(f"server.addTool(Specs.named({name}));") == [("ping_host", "served")]
    assert listed(f'server.addTool(Specs.named("{"a" * 60}".replaceAll("(a+)+b", "")));') == []


def test_a_listener_may_start_the_server():
    body = "Op op = new Ping(); Events.onStart(event -> McpServer.sync(null).tools(Specs.of(op)));"
    assert listed(body) == [("ping", "conditional")]


def test_a_name_that_a_condition_chooses():
    found = listed('server.addTool(Specs.named(far() ? "a" : "b"));')
    assert sorted(found) == [("a", "conditional"), ("b", "conditional")]


@pytest.mark.parametrize(
    "scan",
    [
        "@PostConstruct void scan() { for (var n : all.getBeanDefinitionNames()) see(all.getBean(n)); }",
        "public Object postProcessAfterInitialization(Object bean, String n) { see(bean); return bean; }",
    ],
)
def test_a_scan_of_the_beans_for_an_own_annotation(scan):
    code = """@Retention(RetentionPolicy.RUNTIME) @interface Mark {}
        @Component class Own { @Mark void ping() {} void hidden() {} }
        @Component class Scan { @Autowired McpSyncServer server; @Autowired Context all; SCAN
            void see(Object bean) { for (var m : bean.getClass().getDeclaredMethods())
                if (m.isAnnotationPresent(Mark.class)) server.addTool(new SyncToolSpecification(
                    new Tool(m.getName(), "Text", "{}"), (e, a) -> m.invoke(bean, a))); } }"""
    (tool,) = only_server(Tree.of({"App.java": HEADER + code.replace("SCAN", scan)})).tools
    assert (tool.name, tool.handler.name) == ("ping", "ping")


def test_a_schema_of_jackson_nodes():
    before = """var root = mapper.createObjectNode(); root.putArray("required").add("id");
        root.putObject("properties").putObject("id").put("type", "string").put("description", "Key");"""
    (found,) = tool_of('new Tool("a", "b", root.toString())', before).arguments
    assert (found.name, found.description, found.required) == ("id", "Key", True)
    assert found.description_slot is not None


@pytest.mark.parametrize(
    "costly",
    [
        'String n = "a"; for (int i = 0; i < 99; i++) n += n; return n;',
        'return "a".repeat(2000000000);',
        "return name() + name();",
        'for (int i = 0; i < 1999; i++) for (int j = 0; j < 1999; j++) far(); return "a";',
    ],
)
def test_costly_code_is_unknown_and_the_rest_is_read(costly, monkeypatch):
    monkeypatch.setattr(state, "STEPS", 40_000)
    others = f"{SHARED} class Costly {{ static String name() {{ {costly} }} }}"
    body = "server.addTool(Specs.named(Costly.name())); server.addTool(Specs.of(new Ping()));"
    first, second = only_server(project(body, others=others)).tools
    assert (type(first.name), second.name) == (Unknown, "ping")
