package fr.ecole.parc;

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

public class ParcOutils {
    @Inject
    ParcService parc;

    @Tool(name = "find_service", description = "Recherche dans le parc les services correspondant à un mot-clé et renvoie leurs fiches.")
    public List<Service> find(@ToolArg(description = "Mot à chercher dans le nom ou la description") String query) {
        return parc.search(query);
    }

    @Tool(name = "get_owner", description = "Indique quelle équipe maintient un service du parc.")
    public String owner(@ToolArg(description = "Nom exact du service, par exemple stock") String name) {
        return parc.byName(name).map(Service::owner)
                .orElseThrow(() -> new ToolCallException("Unknown service " + name));
    }

    @ResourceTemplate(uriTemplate = "service://{name}", description = "Fiche détaillée d'un service du parc applicatif.")
    public TextResourceContents sheet(String name) {
        return TextResourceContents.create("service://" + name, parc.byName(name).map(Service::toString).orElse("?"));
    }

    @Prompt(name = "bilan_service", description = "Rédige le bilan d'un service pour la revue mensuelle.")
    public PromptMessage prompt(@PromptArg(description = "Service dont on veut le bilan") String name) {
        return PromptMessage.withUserRole(new TextContent("Rédige un bilan du service " + name));
    }
}
