package dev.lab.catalog;

import jakarta.enterprise.context.ApplicationScoped;

/** Business layer. */
@ApplicationScoped
public class CatalogService {
    public String normalize(String value) {
        return value;
    }

    public <T> T process(T result) {
        return result;
    }
}
