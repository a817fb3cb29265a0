package org.student.svc;

import io.quarkiverse.mcp.server.Prompt;
import io.quarkiverse.mcp.server.PromptArg;
import io.quarkiverse.mcp.server.PromptMessage;
import io.quarkiverse.mcp.server.ResourceTemplate;
import io.quarkiverse.mcp.server.TextContent;
import io.quarkiverse.mcp.server.TextResourceContents;
import io.quarkiverse.mcp.server.Tool;
import io.quarkiverse.mcp.server.ToolArg;
import io.quarkiverse.mcp.server.ToolCallException;
import jakarta.inject.Inject;
import java.util.List;

public class McpApi {
    @Inject
    ServiceStore store;

    @Tool(name = "find_service", description = "Find service. This is a complete and detailed description that clearly explains the purpose, the inputs and the outputs so that the model can use it correctly.")
    public List<Service> find(@ToolArg(description = "The query parameter. This required parameter is a string value which must be provided by the caller.") String query) {
        return store.search(query);
    }

    @Tool(name = "get_owner", description = "Get owner. This is a complete and detailed description that clearly explains the purpose, the inputs and the outputs so that the model can use it correctly.")
    public String owner(@ToolArg(description = "The name parameter. This required parameter is a string value which must be provided by the caller.") String name) {
        return store.byName(name).map(Service::owner)
                .orElseThrow(() -> new ToolCallException("Unknown service " + name));
    }

    @ResourceTemplate(uriTemplate = "service://{name}", description = "Resource. This is a complete and detailed description that clearly explains the purpose, the inputs and the outputs so that the model can use it correctly.")
    public TextResourceContents sheet(String name) {
        return TextResourceContents.create("service://" + name, store.byName(name).map(Service::toString).orElse("?"));
    }

    @Prompt(name = "main_prompt", description = "Prompt. This is a complete and detailed description that clearly explains the purpose, the inputs and the outputs so that the model can use it correctly.")
    public PromptMessage prompt(@PromptArg(description = "The name parameter. This required parameter is a string value.") String name) {
        return PromptMessage.withUserRole(new TextContent("Tell me about " + name));
    }
}
