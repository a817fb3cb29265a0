package org.example.catalogue;

import com.fasterxml.jackson.databind.ObjectMapper;
import org.springaicommunity.mcp.annotation.McpArg;
import org.springaicommunity.mcp.annotation.McpPrompt;
import org.springaicommunity.mcp.annotation.McpResource;
import org.springaicommunity.mcp.annotation.McpTool;
import org.springaicommunity.mcp.annotation.McpToolParam;
import org.springframework.stereotype.Component;

/** The MCP adapter: it names and describes what is served, and leaves the work to {@link Catalogue}. */
@Component
public class CatalogueMcp {
    private final Catalogue catalogue;
    private final ObjectMapper mapper = new ObjectMapper();

    CatalogueMcp(Catalogue catalogue) {
        this.catalogue = catalogue;
    }

    @McpTool(
            name = "find_service",
            description = "Find one service by its exact name. Returns its summary, team and tier.")
    public Service findService(@McpToolParam(description = "Exact service name, such as billing") String name) {
        return catalogue.find(name).orElseThrow(() -> notFound(name));
    }

    @McpTool(name = "get_owner", description = "Get the name of the team that owns a service.")
    public String getOwner(@McpToolParam(description = "Exact service name, such as billing") String name) {
        return catalogue.find(name).orElseThrow(() -> notFound(name)).team();
    }

    @McpResource(
            name = "service_record",
            uri = "service://{name}",
            description = "The full record of one service, as JSON.",
            mimeType = "application/json")
    public String serviceRecord(String name) {
        return mapper.valueToTree(catalogue.find(name).orElseThrow(() -> notFound(name))).toString();
    }

    @McpPrompt(name = "draft_incident_notice", description = "Draft a notice to the team that owns a failing service.")
    public String draftIncidentNotice(
            @McpArg(name = "service", description = "Exact name of the failing service", required = true)
                    String service,
            @McpArg(name = "symptom", description = "What users see, such as slow payments", required = true)
                    String symptom) {
        return "Find the team that owns " + service + ", then draft a short notice to it about: " + symptom;
    }

    private static IllegalArgumentException notFound(String name) {
        return new IllegalArgumentException("No service is named '" + name + "'. Try search_services.");
    }
}
