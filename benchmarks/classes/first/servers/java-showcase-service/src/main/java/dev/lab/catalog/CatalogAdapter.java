package dev.lab.catalog;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.quarkiverse.mcp.server.Prompt;
import io.quarkiverse.mcp.server.PromptArg;
import io.quarkiverse.mcp.server.PromptMessage;
import io.quarkiverse.mcp.server.ResourceTemplate;
import io.quarkiverse.mcp.server.TextContent;
import io.quarkiverse.mcp.server.TextResourceContents;
import io.quarkiverse.mcp.server.Tool;
import io.quarkiverse.mcp.server.ToolArg;
import jakarta.inject.Inject;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

public class CatalogAdapter {
    @Inject
    CatalogService catalogService;

    @Tool(name = "find_service", description = "Searches service names for a fragment and returns every matching record.")
    public List<Service> find(@ToolArg(description = "Fragment of a service name, like bill") String query) {
        String q = catalogService.normalize(query).toLowerCase();
        List<Service> hits = new ArrayList<>();
        for (Service s : rows()) {
            if (s.name().contains(q)) hits.add(s);
        }
        return catalogService.process(hits);
    }

    @Tool(name = "get_owner", description = "Returns the team in charge of the named service, or 'unknown'.")
    public String owner(@ToolArg(description = "Full name of the service, like billing") String name) {
        for (Service s : rows()) {
            if (s.name().equals(catalogService.normalize(name))) return catalogService.process(s.owner());
        }
        return catalogService.process("unknown");
    }

    @ResourceTemplate(uriTemplate = "service://{name}", description = "One catalog record, looked up by service name.")
    public TextResourceContents sheet(String name) {
        return TextResourceContents.create("service://" + name, catalogService.process(find(name).toString()));
    }

    @Prompt(name = "escalate", description = "Writes an escalation note to the owner of a service.")
    public PromptMessage prompt(@PromptArg(description = "Service having trouble") String name) {
        return PromptMessage.withUserRole(new TextContent("Write an escalation note to the owner of " + name));
    }

    private Service[] rows() {
        try (var in = getClass().getResource("/services.json").openStream()) {
            return new ObjectMapper().readValue(in, Service[].class);
        } catch (IOException e) {
            return new Service[0];
        }
    }
}
