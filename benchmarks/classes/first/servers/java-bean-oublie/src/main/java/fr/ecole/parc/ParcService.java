package fr.ecole.parc;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Logique métier du parc applicatif. */
public class ParcService {
    private final List<Service> services;

    public ParcService() {
        try (InputStream in = ParcService.class.getResourceAsStream("/parc.json")) {
            services = List.of(new ObjectMapper().readValue(in, Service[].class));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public List<Service> search(String query) {
        String q = query.toLowerCase(Locale.ROOT);
        return services.stream()
                .filter(s -> (s.name() + " " + s.description()).toLowerCase(Locale.ROOT).contains(q))
                .toList();
    }

    public Optional<Service> byName(String name) {
        return services.stream().filter(s -> s.name().equalsIgnoreCase(name)).findFirst();
    }
}
