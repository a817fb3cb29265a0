package org.student.svc;

import com.fasterxml.jackson.databind.ObjectMapper;
import jakarta.enterprise.context.ApplicationScoped;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

@ApplicationScoped
public class ServiceStore {
    private final List<Service> services;

    public ServiceStore() {
        try (InputStream in = ServiceStore.class.getResourceAsStream("/svc.json")) {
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
