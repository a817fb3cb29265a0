package fr.atelier.annuaire;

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

public class AnnuaireMcp {
    @Inject Annuaire annuaire;

    @Tool(name = "find_service", description = "Recherche les services par mot-clé et renvoie leur nom, leur rôle et leur équipe.")
    public List<Service> findService(@ToolArg(description = "Mot-clé cherché dans le nom ou la description") String query) {
        return annuaire.chercher(query);
    }

    @Tool(name = "get_owner", description = "Donne l'équipe responsable d'un service à partir de son nom exact.")
    public String getOwner(@ToolArg(description = "Nom exact du service, par exemple billing") String name) {
        return annuaire.parNom(name).map(Service::owner)
                .orElseThrow(() -> new ToolCallException("Service inconnu : " + name + ". Essayez find_service."));
    }

    @ResourceTemplate(uriTemplate = "service://{name}", description = "Fiche complète d'un service du catalogue.")
    public TextResourceContents service(String name) {
        return TextResourceContents.create("service://" + name, annuaire.parNom(name).map(Service::toString).orElse("Service inconnu"));
    }

    @Prompt(description = "Prépare un message d'incident pour l'équipe responsable.")
    public PromptMessage incident(@PromptArg(description = "Nom exact du service, par exemple billing") String name) {
        return PromptMessage.withUserRole(new TextContent("Trouve le responsable de %s et rédige un message d'incident.".formatted(name)));
    }
}
