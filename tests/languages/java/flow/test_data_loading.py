"""Where ordinary Java loads its data, as the two adapter rules see it."""

import pytest

from tests.languages.java.flow.support import AT_START, IO, READ, verdict
from tests.languages.java.support import server_of

IMPORTS = f"""{IO} import java.io.*; import java.util.stream.*; import jakarta.inject.*;
import jakarta.enterprise.inject.*; import com.fasterxml.jackson.databind.*; import lombok.*;
import org.springframework.core.io.*; import org.springframework.jdbc.core.*;"""
MONGO = "class Row extends io.quarkus.mongodb.panache.PanacheMongoEntity {}"
DISK = f"class Disk {{ String look() {{ return {READ}; }} }}"


def verdicts(members, others=""):
    server = server_of(members, IMPORTS, Others=IMPORTS + others)
    return verdict("adapter-data-access", server), verdict("adapter-delegates", server)


@pytest.mark.parametrize(
    ("members", "statement"),
    [
        ("", 'new ObjectMapper().setLocale(null).readTree(new File("a"))'),
        ("com.fasterxml.jackson.dataformat.csv.CsvMapper m;", 'm.reader().with(s).readValues(new File("a"))'),
        ("tools.jackson.databind.ObjectMapper m;", 'm.writer().writeValue(new File("a"), 1)'),
        ("ObjectMapper m;", 'm.readTree(new ClassPathResource("a").getFile())'),
        ("ResourceLoader loader;", 'loader.getResource("a").getInputStream()'),
        ("JdbcTemplate db;", 'db.update("a")'),
        ("com.zaxxer.hikari.HikariDataSource pool;", "pool.getConnection()"),
        ("", 'new PrintWriter("a.txt")'),
        ("", 'ResourceBundle.getBundle("a")'),
        ("", 'jakarta.ws.rs.client.ClientBuilder.newBuilder().build().target("a").request()'),
        ("", "Row.listAll()"),
        ("", 'val f = new File("a"); new Scanner(f)'),
        ("org.hibernate.SessionFactory all;", 'all.openSession().createQuery("a")'),
        (f'@io.quarkus.scheduler.Scheduled(every = "1m") void again() {{ {READ}; }}', "toString()"),
    ],
)
def test_a_load_counts_in_the_adapter_and_behind_it(members, statement):
    work = f"Object t() {{ {statement}; return null; }}"
    assert verdicts(f"{members} @Tool {work}", MONGO)[0] == "fail"
    behind = f"{MONGO} class Store {{ {members} {work} }}"
    assert verdicts("Store s; @Tool Object t() { return s.t(); }", behind) == ("pass", "pass")


@pytest.mark.parametrize(
    "argument",
    ['text.split(";")[0]', "m.writeValueAsBytes(1)", "Optional.of(text).map(t -> t.trim()).orElse(text)"],
)
def test_parsing_text_is_no_load(argument):
    assert verdicts(f"ObjectMapper m; @Tool Object t(String text) {{ return m.readTree({argument}); }}") == (
        "pass",
        "fail",
    )


@pytest.mark.parametrize(
    "store",
    [
        "interface Store { @org.springframework.web.service.annotation.GetExchange Object find(); }",
        "interface Store { @jakarta.ws.rs.GET Object find(); }",
        "@org.apache.ibatis.annotations.Mapper interface Store { Object find(); }",
        "interface Store extends org.springframework.data.jpa.repository.JpaRepository {}",
        "class Store implements io.quarkus.mongodb.panache.PanacheMongoRepository {}",
        f"class Store {{ Object find() {{}} }}"
        f"@Singleton class Heir extends Store {{ Object find() {{ {READ}; }} }}",
        "class Store { @Inject List<String> rows; Object find() { return rows; } }"
        f"class Beans {{ @Produces List<String> rows() {{ return List.of({READ}); }} }}",
        f"class Store {{ void fill() {{ {READ}; }} Object find() {{}} }}"
        f"class Seed {{ Store s; {AT_START} {{ s.fill(); }} }}",
        "class Store { Map<String, Disk> all; Object find() { all.forEach((k, v) -> v.look()); } }" + DISK,
        "class Store { Map<Long, Disk> m; void find() { for (var e : m.entrySet()) e.getValue().look(); } }"
        + DISK,
        "class Store { Object find() { Stream.of(1).map(n -> new Disk()).collect(Collectors.toList())"
        ".get(0).look(); } }" + DISK,
    ],
)
def test_ways_to_a_business_layer(store):
    assert verdicts("Store s; @Tool Object t() { return s.find(); }", store) == ("pass", "pass")


@pytest.mark.parametrize(
    ("statement", "others", "expected"),
    [
        ("java.time.LocalDate.now().plusDays(1).getDayOfWeek()", DISK, "fail"),
        ("org.acme.Box.of().open().look()", DISK, "unknown"),
        ("org.acme.Box.of().open().look()", 'class Memory { String look() { return ""; } }', "fail"),
        ("org.acme.Box.of().open().all()", "interface Rows extends org.acme.Repository {}", "unknown"),
        ('Reply.builder().text("a").build()', "@Builder class Reply { String text; }", "fail"),
        (
            "Memory.look()",
            "class Memory { static void look() { new jakarta.ws.rs.NotFoundException(); } }",
            "fail",
        ),
    ],
)
def test_a_call_of_unknown_type_hides_only_its_namesakes(statement, others, expected):
    assert verdicts(f"@Tool Object t() {{ return {statement}; }}", others)[1] == expected


def test_a_class_that_is_not_at_hand_may_be_the_business_layer():
    assert verdicts("@Inject Generated g; @Tool Object t() { return g.look(); }")[1] == "unknown"
    behind = "class Store { @Inject Generated g; Object find() { return g.look(); } }"
    assert verdicts("Store s; @Tool Object t() { return s.find(); }", behind)[1] == "unknown"


def test_a_producer_in_the_adapter_is_its_own_code():
    assert verdicts(f"@Produces String rows() {{ return {READ}; }} @Tool Object t() {{}}")[0] == "fail"


@pytest.mark.parametrize(("built", "expected"), [("Memory", "fail"), ("File", "pass")])
def test_an_implementation_that_nothing_builds(built, expected):
    others = f"""interface Store {{ String find(); }}
        class Memory implements Store {{ public String find() {{ return ""; }} }}
        class File implements Store {{ public String find() {{ return {READ}; }} }}"""
    assert (
        verdicts(f"Store s = new {built}(); @Tool Object t() {{ return s.find(); }}", others)[1] == expected
    )


@pytest.mark.parametrize(
    ("members", "expected"),
    [
        ("String rows = new Disk().look();", "pass"),
        ("String rows; Mcp(Disk d) { this.rows = d.look(); }", "pass"),
        ("Set<String> rows; Mcp(Disk d) { try { var all = d.look(); rows.add(all); } finally {} }", "pass"),
        ('String rows; Mcp(Disk d) { d.look(); rows = "a"; }', "fail"),
        ("String rows; String other = new Disk().look();", "fail"),
    ],
)
def test_a_field_that_another_class_filled(members, expected):
    assert verdicts(f"{members} @Tool Object t() {{ return rows; }}", DISK) == ("pass", expected)
