package fr.atelier.annuaire;

import com.fasterxml.jackson.databind.ObjectMapper;
import jakarta.enterprise.context.ApplicationScoped;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;

/** Seule classe qui connaît le format et l'emplacement des données. */
@ApplicationScoped
public class DepotJson implements DepotFiches {
    private static final String FICHIER = "/donnees/annuaire.json";
    private final List<Fiche> fiches;

    DepotJson(ObjectMapper json) {
        try (InputStream flux = DepotJson.class.getResourceAsStream(FICHIER)) {
            if (flux == null) {
                throw new IllegalStateException(FICHIER + " est absent du classpath");
            }
            fiches = List.of(json.readValue(flux, Fiche[].class));
        } catch (IOException e) {
            throw new UncheckedIOException("Annuaire illisible", e);
        }
    }

    @Override
    public List<Fiche> toutes() {
        return fiches;
    }
}
