import pytest

from tests.checking.support import settings


def fault(subject, name, text):
    return settings("workshop").rules[f"{subject}-description"].check.fault(text, (name,))


@pytest.mark.parametrize(
    ("subject", "name", "text", "expected"),
    [
        ("tool", "find", None, "missing"),
        ("tool", "find", " \n\u200b", "blank"),
        ("tool", "find", "TODO: describe this tool", "placeholder"),
        ("tool", "add_todo", "TODO: explain the options", "placeholder"),
        ("tool", "find", "todo add a proper description", "placeholder"),
        ("tool", "find", "FIXME(ann) this text is wrong", "placeholder"),
        ("tool", "find", "Lorem ipsum", "placeholder"),
        ("tool", "find", "Lorem ipsum dolor sit amet. Sed do eiusmod tempor.", "placeholder"),
        ("tool", "find", "À compléter", "placeholder"),
        ("tool", "find", "A COMPLETER plus tard", "placeholder"),
        ("tool", "find", "Your description goes here", "placeholder"),
        ("tool", "find_service", "Description of find_service goes here", "placeholder"),
        ("tool", "find", "No description provided.", "placeholder"),
        ("tool", "find", "...............", "placeholder"),
        ("tool", "find", "A tool that does stuff", "filler"),
        ("tool", "find", "Un outil qui fait des trucs", "filler"),
        ("tool", "find", "zzzzzzzzzzzzzzzz", "filler"),
        ("tool", "find_service", "Finds the services.", "name"),
        ("tool", "findService", "This tool finds a service", "name"),
        ("tool", "find_service", "The findService tool", "name"),
        ("tool", "chercher_equipe", "Permet de chercher l’équipe", "name"),
        ("tool", "find", "Get a row", "short"),
        ("tool", "find", "查找服务", "short"),
        ("argument", "name", "The name", "name"),
        ("argument", "name", "The name parameter", "name"),
        ("tool", "find_service", "Docstring for find_service", "name"),
        ("template", "service", "Docstring for service", "name"),
        ("tool", "find", "Docstring for find\n\n:param a: Description\n:type a: str", "placeholder"),
        ("tool", "find", "\n:param title:\n:return:\n", "placeholder"),
        (
            "tool",
            "find",
            "_summary_\n\nArgs:\n  n (int, optional): _description_. Defaults to 3.",
            "placeholder",
        ),
        ("tool", "find", "[summary]\n\nReturns:\n    [type]: [description]", "placeholder"),
        ("argument", "name", "Paramètre name", "name"),
        ("argument", "name", "Le paramètre name", "name"),
        ("argument", "name", "Le nom", "name"),
        ("argument", "ville", "The city", "name"),
        ("argument", "username", "User name", "name"),
        ("argument", "x", "A string value", "filler"),
        ("argument", "state", "Work in progress", "placeholder"),
        ("argument", "path", "Test description", "filler"),
        ("argument", "x", "key", "short"),
        ("template", "service", "The service resource", "name"),
    ],
)
def test_trivial(subject, name, text, expected):
    assert fault(subject, name, text) == expected


@pytest.mark.parametrize(
    ("subject", "name", "text"),
    [
        ("tool", "add", "Add an item to the todo list"),
        ("tool", "items", "Todo list of the signed-in user"),
        ("tool", "items", "TODO comments found in the repository"),
        ("tool", "items", "Todo-list entries, newest first"),
        ("tool", "items", "Liste les tâches à faire"),
        ("tool", "dummy", "Lorem ipsum generator for mock-ups"),
        ("tool", "fill", "Replace each placeholder in a slide"),
        ("tool", "find_service", "Find a service by its exact name"),
        ("tool", "find_service", "Find a service by its exact name. TODO: mention paging"),
        ("tool", "run", "Run the named tool"),
        ("tool", "find", "按名称查找服务"),
        ("argument", "name", "服务名"),
        ("argument", "name", "Service name"),
        ("argument", "name", "Parameter name"),
        ("argument", "name", "Name of the parameter"),
        ("argument", "name", "Tool name"),
        ("argument", "name", "Nom du service"),
        ("argument", "name", "Nom du paramètre"),
        ("tool", "find", "Look a service up by name.\n\nArgs:\n    name (str): _description_"),
        ("tool", "find", ":param name:\n    The exact name of the service to look up"),
        ("argument", "key", "Le nom"),
        ("tool", "explain", "Docstring for a Python symbol"),
        ("tool", "find", "Look a service up by name\n:param name: Description"),
        ("argument", "body", "Todo description"),
        ("argument", "todo", "todo: the text of the item"),
        ("argument", "state", "TODO, DOING or DONE"),
        ("argument", "state", "todo: not started, done: finished"),
        ("tool", "lister_taches", "Les tâches à faire"),
        ("argument", "operator", "+ - * /"),
        ("argument", "day", "YYYY-MM-DD"),
        ("argument", "text", "Placeholder text"),
        ("argument", "name", "Test name"),
    ],
)
def test_informative(subject, name, text):
    assert fault(subject, name, text) is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The name parameter for this tool.", "name"),
        ("The name argument passed to the function", "name"),
        ("Name value required by this prompt", "name"),
        ("Le paramètre name de cet outil", "name"),
        ("A parameter for this tool", "filler"),
        ("The name of the tool", None),
        ("The name of this tool", None),
        ("A parameter of the function", None),
        ("Parameter name for the tool", None),
        ("The team name parameter for this tool", None),
    ],
)
def test_saying_whose_parameter_it_is_adds_nothing(text, expected):
    assert fault("argument", "name", text) == expected
