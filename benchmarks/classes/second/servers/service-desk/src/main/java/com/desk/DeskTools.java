package com.desk;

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

public class DeskTools {
    @Inject Catalog catalog;

    @Tool(description = "Search the catalogue by keyword and return the matching services with their purpose and owner.")
    public List<Service> findService(@ToolArg(description = "Part of a service name or description, e.g. invoice") String query) {
        return catalog.search(query);
    }

    @Tool(description = "Return the team that owns a service, given its exact name.")
    public String getOwner(@ToolArg(description = "Exact service name, e.g. billing") String name) {
        return catalog.byName(name).map(Service::owner).orElse("Unknown service: " + name);
    }

    @ResourceTemplate(uriTemplate = "service://{name}", description = "Full catalogue record of one service.")
    public TextResourceContents service(String name) {
        return TextResourceContents.create("service://" + name, catalog.byName(name).orElseThrow().toString());
    }

    @Prompt(description = "Draft an incident notice for the owner of a service.")
    public PromptMessage incident(@PromptArg(description = "Exact service name, e.g. billing") String name) {
        return PromptMessage.withUserRole(new TextContent("Find the owner of %s and draft an incident notice.".formatted(name)));
    }
}
