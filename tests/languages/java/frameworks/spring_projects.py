"""Small Spring AI projects."""

from tests.languages.java.support import module_of, only_server

STARTER = "org.springframework.ai:spring-ai-starter-mcp-server"
PARAMETER_NAMES = "<properties><maven.compiler.parameters>true</maven.compiler.parameters></properties>"
IMPORTS = """
import java.util.*;
import com.fasterxml.jackson.annotation.*;
import org.springaicommunity.mcp.annotation.*;
import org.springframework.ai.support.ToolCallbacks;
import org.springframework.ai.tool.*;
import org.springframework.ai.tool.annotation.*;
import org.springframework.ai.tool.function.FunctionToolCallback;
import org.springframework.ai.tool.method.MethodToolCallbackProvider;
import org.springframework.context.annotation.*;
import org.springframework.stereotype.Service;
"""
TOOLS = """
@Service class Wired { @Tool String find(@ToolParam(description = "Its name") String name) { return ""; } }
@Service class Other { @Tool(description = "Local") String local() { return ""; } }
"""
PROVIDER = """@Configuration class App { @Bean ToolCallbackProvider tools(%s) {
    return MethodToolCallbackProvider.builder().toolObjects(%s).build(); } }"""


def project(code, dependency=STARTER, **resources):
    return module_of(IMPORTS + code, dependency, pom=PARAMETER_NAMES, **resources)


def bean(members, **resources):
    return only_server(project(f"@Service class Mcp {{ {members} }}", **resources))


def presences(tree):
    return {tool.name: tool.presence for tool in only_server(tree).tools}
