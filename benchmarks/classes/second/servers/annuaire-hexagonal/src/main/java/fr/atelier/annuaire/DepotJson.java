package fr.atelier.annuaire;

import com.fasterxml.jackson.databind.ObjectMapper;
import jakarta.annotation.PostConstruct;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;

@ApplicationScoped
public class DepotJson implements Depot {
    @Inject ObjectMapper mapper;
    private List<Service> services;

    @PostConstruct
    void charger() {
        try (InputStream in = getClass().getResourceAsStream("/donnees/annuaire.json")) {
            services = List.of(mapper.readValue(in, Service[].class));
        } catch (IOException e) {
            throw new UncheckedIOException("Annuaire illisible", e);
        }
    }

    @Override
    public List<Service> tous() {
        return services;
    }
}
