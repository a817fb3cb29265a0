package com.acme.registry;

import io.quarkiverse.mcp.server.*;
import jakarta.inject.*;
import java.util.*;

public class RegistryTools {

    @Inject Registry registry;

    @Tool(name = "find_service", description = "Lists the services whose name or description contains a keyword.")
    public List<Service> findService(@ToolArg(description = "Word to search for, such as payments") String query) {
        return registry.search(query);
    }

    @Tool(description = "Tells which team is responsible for a given service.")
    public String getOwner(@ToolArg(description = "Exact name of the service in the registry") String name) {
        return registry.byName(name).map(Service::owner).orElse("No service called " + name);
    }

    @ResourceTemplate(uriTemplate = "service://{name}")
    public TextResourceContents details(String name) {
        return TextResourceContents.create("service://" + name, registry.byName(name).map(Object::toString).orElse("not found"));
    }

    @Prompt(description = "Introduces a service to a new colleague.")
    public PromptMessage onboarding(@PromptArg(description = "Service to introduce") String name) {
        return PromptMessage.withUserRole(new TextContent("Explain the " + name + " service to a newcomer, using find_service."));
    }
}
