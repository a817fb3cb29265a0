package org.example.catalogue;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.springframework.stereotype.Component;

/** The business class: it owns the data and knows nothing of MCP. */
@Component
public class Catalogue {
    private final List<Service> services;

    Catalogue() throws IOException {
        try (InputStream json = Catalogue.class.getResourceAsStream("/catalogue.json")) {
            services = List.of(new ObjectMapper().readValue(json, Service[].class));
        }
    }

    public Optional<Service> find(String name) {
        return services.stream().filter(service -> service.name().equals(name)).findFirst();
    }

    public List<Service> search(String keyword, int maxTier, int limit) {
        String wanted = keyword.toLowerCase(Locale.ROOT);
        return services.stream()
                .filter(service -> service.tier() <= maxTier)
                .filter(service -> service.summary().toLowerCase(Locale.ROOT).contains(wanted))
                .limit(Math.max(limit, 0))
                .toList();
    }
}
