package org.example.catalogue;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.quarkiverse.mcp.server.JsonRpcErrorCodes;
import io.quarkiverse.mcp.server.McpException;
import io.quarkiverse.mcp.server.Prompt;
import io.quarkiverse.mcp.server.PromptArg;
import io.quarkiverse.mcp.server.PromptMessage;
import io.quarkiverse.mcp.server.ResourceTemplate;
import io.quarkiverse.mcp.server.ResourceTemplateArg;
import io.quarkiverse.mcp.server.TextResourceContents;
import io.quarkiverse.mcp.server.Tool;
import io.quarkiverse.mcp.server.ToolArg;
import io.quarkiverse.mcp.server.ToolCallException;
import jakarta.inject.Inject;
import java.util.List;

/** The MCP adapter: it names and describes what is served, and leaves the work to {@link Catalogue}. */
public class CatalogueMcp {
    @Inject Catalogue catalogue;
    @Inject ObjectMapper mapper;

    @Tool(
            name = "find_service",
            description = "Find one service by its exact name. Returns its summary, team and tier.")
    public Service findService(@ToolArg(description = "Exact service name, such as billing") String name) {
        return catalogue.find(name).orElseThrow(() -> new ToolCallException(notFound(name)));
    }

    @Tool(name = "get_owner", description = "Get the name of the team that owns a service.")
    public String getOwner(@ToolArg(description = "Exact service name, such as billing") String name) {
        return catalogue.find(name).orElseThrow(() -> new ToolCallException(notFound(name))).team();
    }

    @Tool(
            name = "search_services",
            description = "Search the services by what they do. Use this when the exact name is not known.")
    public List<Service> searchServices(
            @ToolArg(description = "Word to look for in the summaries, such as invoices") String keyword,
            @ToolArg(name = "max_tier", description = "Least critical tier to include, from 1 to 3") int maxTier,
            @ToolArg(description = "Most services to return", defaultValue = "10") int limit) {
        return catalogue.search(keyword, maxTier, limit);
    }

    @ResourceTemplate(
            name = "service_record",
            uriTemplate = "service://{name}",
            description = "The full record of one service, as JSON.",
            mimeType = "application/json")
    public TextResourceContents serviceRecord(@ResourceTemplateArg(name = "name") String name) {
        Service service = catalogue.find(name)
                .orElseThrow(() -> new McpException(notFound(name), JsonRpcErrorCodes.RESOURCE_NOT_FOUND));
        return new TextResourceContents("service://" + name, mapper.valueToTree(service).toString(), "application/json");
    }

    @Prompt(name = "draft_incident_notice", description = "Draft a notice to the team that owns a failing service.")
    public PromptMessage draftIncidentNotice(
            @PromptArg(description = "Exact name of the failing service") String service,
            @PromptArg(description = "What users see, such as slow payments") String symptom) {
        return PromptMessage.withUserRole(
                "Find the team that owns " + service + ", then draft a short notice to it about: " + symptom);
    }

    private static String notFound(String name) {
        return "No service is named '" + name + "'. Try search_services.";
    }
}
