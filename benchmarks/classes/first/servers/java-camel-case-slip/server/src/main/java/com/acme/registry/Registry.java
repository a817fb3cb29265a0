package com.acme.registry;

import com.fasterxml.jackson.databind.*;
import jakarta.enterprise.context.*;
import java.io.*;
import java.util.*;

@ApplicationScoped
public class Registry {
    private final List<Service> services;

    public Registry() {
        try (InputStream in = Registry.class.getResourceAsStream("/registry.json")) {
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
