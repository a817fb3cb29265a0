package dev.finder;

import io.quarkiverse.mcp.server.Prompt;
import io.quarkiverse.mcp.server.PromptArg;
import io.quarkiverse.mcp.server.PromptMessage;
import io.quarkiverse.mcp.server.ResourceTemplate;
import io.quarkiverse.mcp.server.TextContent;
import io.quarkiverse.mcp.server.TextResourceContents;
import io.quarkiverse.mcp.server.Tool;
import io.quarkiverse.mcp.server.ToolArg;
import jakarta.inject.Inject;
import java.util.List;

public class FinderTools {
    @Inject Directory directory;

    @Tool(name = "find_service", description = "Search the catalogue by keyword and return the matching services with their purpose and owner.")
    public List<Service> findService(@ToolArg(description = "Part of a service name or description, e.g. invoice") String query) {
        return directory.search(query);
    }

    @Tool(name = "get_owner", description = "Return the team that owns a service, given its exact name.")
    public String getOwner(String name) {
        return directory.byName(name).map(Service::owner).orElse("Unknown service: " + name);
    }

    @ResourceTemplate(uriTemplate = "service://{name}")
    public TextResourceContents service(String name) {
        return TextResourceContents.create("service://" + name, directory.byName(name).orElseThrow().toString());
    }

    @Prompt(description = "Draft an incident notice for the owner of a service.")
    public PromptMessage incident(@PromptArg(description = "Exact service name, e.g. billing") String name) {
        return PromptMessage.withUserRole(new TextContent("Find the owner of %s and draft an incident notice.".formatted(name)));
    }
}
