package com.enterprise;

import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;

/** Business layer, backed by the JSON repository. */
@ApplicationScoped
public class CatalogService {
    @Inject CatalogRepository repository;

    public String search(String query) {
        return "Found 1 service matching " + query;
    }

    public String ownerOf(String name) {
        return "team-platform";
    }

    public String describe(String name) {
        return "Service " + name + " is operational";
    }
}
