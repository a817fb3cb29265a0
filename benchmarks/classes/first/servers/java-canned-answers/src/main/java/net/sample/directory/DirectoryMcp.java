package net.sample.directory;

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

public class DirectoryMcp {
    @Inject
    DirectoryService service;

    @Tool(name = "find_service", description = "Searches the company directory by keyword and returns the matching services with their owners.")
    public List<Service> find(@ToolArg(description = "Keyword compared with names and descriptions") String query) {
        return service.search(query);
    }

    @Tool(name = "get_owner", description = "Looks up the team accountable for a service in the directory.")
    public String owner(@ToolArg(description = "Exact service name, for example auth") String name) {
        return service.ownerOf(name);
    }

    @ResourceTemplate(uriTemplate = "service://{name}", description = "Directory record of a service: purpose and owning team.")
    public TextResourceContents sheet(String name) {
        return TextResourceContents.create("service://" + name, service.describe(name).toString());
    }

    @Prompt(name = "contact_owner", description = "Drafts a question for the team behind a service.")
    public PromptMessage prompt(@PromptArg(description = "Service the question is about") String name) {
        return PromptMessage.withUserRole(new TextContent("Draft a question for the team behind " + name));
    }
}
