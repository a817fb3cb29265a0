package io.demo.inventory;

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

public class InventoryEndpoint {
    @Inject
    Inventory inventory;

    @Tool(name = "find_service", description = "Finds services matching a keyword and returns their name, purpose and team.")
    public List<Service> find(@ToolArg(description = "Case-insensitive keyword, e.g. tokens") String query) {
        return inventory.search(query);
    }

    @Tool(name = "get_owner", description = "Gives the team to contact about one service; errors on unknown names.")
    public String owner(@ToolArg(description = "Exact name as returned by find_service") String name) {
        return inventory.byName(name).map(Service::owner)
                .orElseThrow(() -> new ToolCallException("Unknown service " + name));
    }

    @ResourceTemplate(uriTemplate = "service://{name}", description = "Inventory entry of a single service, as text.")
    public TextResourceContents sheet(String name) {
        return TextResourceContents.create("service://" + name, inventory.byName(name).map(Service::toString).orElse("?"));
    }

    @Prompt(name = "plan_change", description = "Plans a change to a service with its owner.")
    public PromptMessage prompt(@PromptArg(description = "Service that will be changed") String name) {
        return PromptMessage.withUserRole(new TextContent("Find the owner and write a change plan for " + name));
    }
}
