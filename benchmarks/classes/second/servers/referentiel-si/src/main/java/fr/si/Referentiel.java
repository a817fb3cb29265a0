package fr.si;

import com.fasterxml.jackson.databind.ObjectMapper;
import jakarta.enterprise.context.ApplicationScoped;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

@ApplicationScoped
public class Referentiel {
    private final List<Service> services;

    public Referentiel() {
        try (InputStream in = getClass().getResourceAsStream("/data/services.json")) {
            services = List.of(new ObjectMapper().readValue(in, Service[].class));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public List<Service> search(String text) {
        String t = text.toLowerCase(Locale.ROOT);
        return services.stream().filter(s -> (s.name() + " " + s.description()).toLowerCase(Locale.ROOT).contains(t)).toList();
    }

    public Optional<Service> byName(String name) {
        return services.stream().filter(s -> s.name().equalsIgnoreCase(name)).findFirst();
    }
}
