"""A changed copy shares its unchanged files, and must still be read in the light of those that changed."""

from conformance.analysis.graph import handlers
from conformance.model.spans import Edit
from tests.languages.java.flow.support import handler_summary
from tests.languages.java.support import only_server, tree_of


def before_and_after(tree, name, old, new):
    file = tree.files[name]
    start = file.text.index(old)
    yield only_server(tree)
    yield only_server(tree.edited([Edit(file.span(start, start + len(old)), new)]))


def test_a_call_fails_once_another_file_renames_its_method():
    tree = tree_of("@Tool String t() { return new Store().find(); }", Store="class Store { String find(); }")
    servers = before_and_after(tree, "Store.java", "find", "fetch")
    assert [[it.name for it in server.failures] for server in servers] == [[], ["find"]]


def test_a_branch_comes_alive_with_the_constant_of_another_file():
    tool = '@Tool String t() { if (Flags.LOUD) System.out.println("a"); return ""; }'
    tree = tree_of(tool, Flags="class Flags { static final boolean LOUD = false; }")
    servers = before_and_after(tree, "Flags.java", "false", "true")
    assert ["prints" in handler_summary(server).calls[-1].contained for server in servers] == [True, False]


def test_a_handler_moves_to_the_event_loop_when_no_own_class_hides_its_type():
    tree = tree_of("@Tool Uni t() { return make(); }", "import io.smallrye.mutiny.*;", Own="class Uni {}")
    servers = before_and_after(tree, "Own.java", "Uni", "Own")
    assert [it.code.outline(handlers(it)[0]).runs for it in servers] == ["in-turn", "on-event-loop"]
