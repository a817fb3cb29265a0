"""A handler that calls a field which nothing sets is never answered."""

import pytest

from conformance.checking import check_sources, load_settings
from conformance.source.tree import Tree

SOURCE = """import io.quarkiverse.mcp.server.Tool; import java.util.*;
%s class Api { %s
  @Tool(name = "%s", description = "Say who is on call.") Object owner(String name) { %s } }
class Store { String get(String key) { return System.getenv(key); }
  static String find(String key) { return System.getenv(key); } %s }
"""
FIELD = "private Store store;"
EXERCISE = load_settings("workshop", required_tools=("get_owner",))


def report(body="return store.get(name);", members=FIELD, mark="", store="", name="get_owner"):
    return check_sources(Tree.of({"Api.java": SOURCE % (mark, members, name, body, store)}), EXERCISE)


@pytest.mark.parametrize(
    "parts",
    [
        {},
        {"members": "Store store;", "mark": "@jakarta.inject.Singleton"},
        {"members": "private Map<String, String> store;"},
        {"body": 'String key = name.trim(); return "team " + this.store.get(key).trim();'},
        {"body": 'if (store.get(name) == null) return "nobody"; return name;'},
        {"name": "getOwner"},
    ],
)
def test_a_field_that_nothing_sets(parts):
    found = report(**parts)
    assert found.rules["primitive-served"] == found.rules["required-primitives"] == "fail"
    assert found.score <= 5


@pytest.mark.parametrize(
    "parts",
    [
        {"members": f"@jakarta.inject.Inject {FIELD}"},
        {"members": "private Store store = new Store();"},
        {"members": "public Store store;"},
        {"members": FIELD + "Api(Store store) { this.store = store; }"},
        {"members": FIELD + 'void set() throws Exception { getClass().getDeclaredField("store"); }'},
        {"members": "Store store;", "store": "void join(Api api) { api.store = this; }"},
        {"store": "Object type = Api.class;"},
        {"mark": "@lombok.AllArgsConstructor"},
        {"body": "return store.find(name);"},
        {"body": "Store store = new Store(); return store.get(name);"},
        {"body": "if (store == null) return name; return store.get(name);"},
        {"body": "return store == null ? name : store.get(name);"},
        {"body": "return store != null && store.get(name) != null;"},
        {"body": "try { return store.get(name); } catch (Exception e) { return name; }"},
        {"body": "return Optional.of(name).orElseGet(() -> store.get(name));"},
    ],
)
def test_a_field_that_may_be_set_or_is_not_needed(parts):
    assert report(**parts).rules["primitive-served"] == "pass"
