package tp.mcp;

import com.fasterxml.jackson.databind.*;
import io.quarkiverse.mcp.server.*;
import java.io.*;
import java.util.*;

public class Serveur {

  JsonNode lire() {
    try (InputStream is = getClass().getClassLoader().getResourceAsStream("catalogue.json")) {
      return new ObjectMapper().readTree(is).get("services");
    } catch (Exception e) {
      throw new RuntimeException(e);
    }
  }

  @Tool(description = "Recherche les services dont le nom contient le texte donné et renvoie leurs fiches en JSON")
  public String find_service(@ToolArg(description = "Tout ou partie du nom du service") String texte) {
    List<String> res = new ArrayList<>();
    for (JsonNode n : lire()) {
      if (n.get("name").asText().contains(texte.toLowerCase())) res.add(n.toString());
    }
    return res.toString();
  }

  @Tool(description = "Renvoie l'équipe propriétaire d'un service du catalogue")
  public String get_owner(@ToolArg(description = "Nom exact du service, ex. auth") String nom) {
    for (JsonNode n : lire()) {
      if (n.get("name").asText().equals(nom)) return n.get("owner").asText();
    }
    return "pas trouvé";
  }

  @ResourceTemplate(uriTemplate = "service://{name}", description = "La fiche JSON complète d'un service")
  public TextResourceContents fiche(String name) {
    for (JsonNode n : lire()) {
      if (n.get("name").asText().equals(name)) return TextResourceContents.create("service://" + name, n.toString());
    }
    return TextResourceContents.create("service://" + name, "{}");
  }

  @Prompt(description = "Demande un résumé d'un service en trois lignes")
  public PromptMessage resume(@PromptArg(description = "Le service à résumer") String nom) {
    return PromptMessage.withUserRole(new TextContent("Résume le service " + nom + " en trois lignes."));
  }
}
