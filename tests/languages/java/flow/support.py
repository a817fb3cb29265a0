from conformance.analysis.graph import handlers
from conformance.checking.kinds.base import Scope
from conformance.source.tree import Tree
from tests.checking.support import settings
from tests.languages.java.frameworks.sdk_projects import HEADER
from tests.languages.java.frameworks.spring_projects import IMPORTS
from tests.languages.java.support import only_server, server_of

JDK = """import java.io.*; import java.nio.file.*; import java.sql.*; import java.util.*;
import java.net.*; import java.net.http.*; import static java.nio.file.Files.readString;"""
PRINT = 'System.out.println("a");'
RUN = "org.springframework.boot.SpringApplication.run();"
SERVE = """McpServer.sync(new io.modelcontextprotocol.server.transport.StdioServerTransportProvider())
    .tool(new Tool("a", "b", "{}"), (e, a) -> null).build();"""
IO = "import java.nio.file.*; import java.util.*; import jakarta.enterprise.event.Observes;\n"
READ = 'Files.readString(Path.of("a.csv"))'
AT_START = "void on(@Observes io.quarkus.runtime.StartupEvent e)"


def verdict(rule, server):
    check = settings("workshop" if rule.startswith("adapter") else "default").rules[rule].check
    (status,) = {each.status for each in check.observe(Scope(server, "server"))}
    return status


def spring(members, mark="", **resources):
    imports = (
        "import org.springframework.beans.factory.annotation.*; import lombok.extern.slf4j.Slf4j;"
        "import org.eclipse.microprofile.config.inject.*;"
    )
    files = {f"src/main/resources/{name.replace('_', '.')}": text for name, text in resources.items()}
    code = f"{IMPORTS}{IO}{imports} @Service {mark} class Mcp {{ {members} }}"
    return only_server(Tree.of({"src/main/java/Mcp.java": code, **files}))


def sdk(main, members=""):
    code = f"{HEADER}class App {{ public static void main(String[] args) {{\n{main} }}\n{members} }}"
    return only_server(Tree.of({"App.java": code}))


def server_with(statements, members="", **others):
    tool = f"@Tool String t(Path p, Object o, String a, String b) {{ {statements} }}"
    return server_of(f"{tool} {members}", JDK, **others)


def handler_summary(server):
    return server.code.summary(handlers(server)[0])
