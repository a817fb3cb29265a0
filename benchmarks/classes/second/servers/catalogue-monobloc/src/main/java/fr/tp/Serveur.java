package fr.tp;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.quarkiverse.mcp.server.Prompt;
import io.quarkiverse.mcp.server.PromptArg;
import io.quarkiverse.mcp.server.PromptMessage;
import io.quarkiverse.mcp.server.ResourceTemplate;
import io.quarkiverse.mcp.server.TextContent;
import io.quarkiverse.mcp.server.TextResourceContents;
import io.quarkiverse.mcp.server.Tool;
import io.quarkiverse.mcp.server.ToolArg;
import java.io.IOException;
import java.io.InputStream;

public class Serveur {
    JsonNode lire() {
        try (InputStream in = Serveur.class.getResourceAsStream("/services.json")) {
            return new ObjectMapper().readTree(in);
        } catch (IOException e) {
            throw new RuntimeException(e);
        }
    }

    @Tool(name = "find_service", description = "Recherche les services par mot-clé et renvoie leur nom, leur rôle et leur équipe.")
    public String findService(@ToolArg(description = "Mot-clé cherché dans le nom ou la description") String query) {
        String r = "";
        for (JsonNode n : lire()) {
            if (n.toString().toLowerCase().contains(query.toLowerCase())) r += n + "\n";
        }
        return r;
    }

    @Tool(name = "get_owner", description = "Donne l'équipe responsable d'un service à partir de son nom exact.")
    public String getOwner(@ToolArg(description = "Nom exact du service, par exemple billing") String name) {
        for (JsonNode n : lire()) {
            if (n.get("name").asText().equals(name)) return n.get("owner").asText();
        }
        return "pas trouvé";
    }

    @ResourceTemplate(uriTemplate = "service://{name}", description = "Fiche complète d'un service du catalogue.")
    public TextResourceContents service(String name) {
        return TextResourceContents.create("service://" + name, findService(name));
    }

    @Prompt(description = "Prépare un message d'incident pour l'équipe responsable.")
    public PromptMessage incident(@PromptArg(description = "Nom exact du service, par exemple billing") String name) {
        return PromptMessage.withUserRole(new TextContent("Trouve le responsable de %s et rédige un message d'incident.".formatted(name)));
    }
}
