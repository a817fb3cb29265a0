from conformance.languages.java.reader import read_java
from conformance.source.tree import Tree

HEADER = "package demo;\nimport io.quarkiverse.mcp.server.*;\n"


def tree_of(members, imports="", **others):
    """A project whose class `Mcp` has the given members; `others` are further classes, by name."""
    files = {
        f"{name}.java": text if text.startswith("package") else f"package demo;\n{text}"
        for name, text in others.items()
    }
    return Tree.of({"Mcp.java": f"{HEADER}{imports}\nclass Mcp {{\n{members}\n}}\n", **files})


def only_server(tree):
    (server,) = read_java(tree).servers
    return server


def server_of(members, imports="", **others):
    server = only_server(tree_of(members, imports, **others))
    assert server.problems == ()
    return server


def module_of(code, dependency, pom="", **settings):
    """A Maven module of one file; `settings` are its `application.*` files, by extension."""
    group, artifact = dependency.split(":")
    manifest = f"""<project><artifactId>demo</artifactId>{pom}<dependencies><dependency>
        <groupId>{group}</groupId><artifactId>{artifact}</artifactId></dependency></dependencies></project>"""
    resources = {f"src/main/resources/application.{kind}": text for kind, text in settings.items()}
    return Tree.of({"pom.xml": manifest, "src/main/java/App.java": code, **resources})


def arguments_of(primitive):
    return [(each.name, each.description, each.required) for each in primitive.arguments]
