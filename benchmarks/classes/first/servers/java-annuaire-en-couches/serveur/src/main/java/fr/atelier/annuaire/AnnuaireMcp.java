package fr.atelier.annuaire;

import io.quarkiverse.mcp.server.Prompt;
import io.quarkiverse.mcp.server.PromptArg;
import io.quarkiverse.mcp.server.PromptMessage;
import io.quarkiverse.mcp.server.ResourceTemplate;
import io.quarkiverse.mcp.server.TextContent;
import io.quarkiverse.mcp.server.TextResourceContents;
import io.quarkiverse.mcp.server.Tool;
import io.quarkiverse.mcp.server.ToolArg;
import io.quarkiverse.mcp.server.ToolResponse;
import jakarta.inject.Singleton;
import java.util.List;

@Singleton
public class AnnuaireMcp {
    private final Annuaire annuaire;

    AnnuaireMcp(Annuaire annuaire) {
        this.annuaire = annuaire;
    }

    @Tool(name = "find_service", description = """
            Cherche des services par mot-clé dans leur nom et leur rôle.
            Renvoie les fiches trouvées, ou une liste vide si rien ne correspond.""")
    List<Fiche> chercher(@ToolArg(description = "Mot-clé, sans tenir compte de la casse, par exemple « facture »") String mot) {
        return annuaire.chercher(mot);
    }

    @Tool(name = "get_owner", description = "Donne l'équipe responsable d'un service. Échoue si le nom est inconnu : passer alors par find_service.")
    ToolResponse responsable(@ToolArg(description = "Nom exact du service, par exemple « billing »") String nom) {
        return annuaire.fiche(nom).map(f -> ToolResponse.success(f.equipe()))
                .orElseGet(() -> ToolResponse.error("Service inconnu : " + nom + ". Essayez find_service."));
    }

    @ResourceTemplate(uriTemplate = "service://{name}", mimeType = "text/markdown", description = "Fiche d'un service : son rôle et son équipe responsable.")
    TextResourceContents fiche(String name) {
        String texte = annuaire.fiche(name).map(f -> "# %s%n%s%nÉquipe : %s".formatted(f.nom(), f.role(), f.equipe()))
                .orElse("Service inconnu : " + name);
        return TextResourceContents.create("service://" + name, texte);
    }

    @Prompt(name = "signaler_incident", description = "Prépare un signalement d'incident pour l'équipe responsable d'un service.")
    PromptMessage signaler(@PromptArg(description = "Nom du service en panne") String nom) {
        return PromptMessage.withUserRole(new TextContent("Lis service://" + nom + " puis rédige un signalement pour son équipe."));
    }
}
