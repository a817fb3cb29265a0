package fr.si;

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

public class OutilsSi {
    @Inject Referentiel referentiel;

    @Tool(name = "find_service", description = "Recherche les services par mot-clé et renvoie leur nom, leur rôle et leur équipe.")
    public List<Service> findService(@ToolArg(description = "Mot-clé cherché dans le nom ou la description") String query) {
        return referentiel.search(query);
    }

    @Tool(name = "get_owner", description = "Donne l'équipe responsable d'un service à partir de son nom exact.")
    public String getOwner(@ToolArg(description = "Nom exact du service, par exemple billing") String name) {
        return referentiel.byName(name).map(Service::owner).orElse("Inconnu : " + name);
    }

    @ResourceTemplate(uriTemplate = "service://{name}", description = "Fiche complète d'un service du catalogue.")
    public TextResourceContents service(String name) {
        return TextResourceContents.create("service://" + name, referentiel.byName(name).orElseThrow().toString());
    }

    @Prompt(description = "Prépare un message d'incident pour l'équipe responsable.")
    public PromptMessage incident(@PromptArg(description = "Nom exact du service, par exemple billing") String name) {
        return PromptMessage.withUserRole(new TextContent("Trouve le responsable de %s et rédige un message d'incident.".formatted(name)));
    }
}
