package net.sample.directory;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import jakarta.annotation.PostConstruct;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;

@ApplicationScoped
public class DirectoryService {
    @Inject
    ObjectMapper mapper;

    private JsonNode directory;

    @PostConstruct
    void load() {
        try (InputStream in = getClass().getResourceAsStream("/directory.json")) {
            directory = mapper.readTree(in);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public List<Service> search(String query) {
        return List.of(describe(query));
    }

    public Service describe(String name) {
        return new Service(name, "Production service", ownerOf(name));
    }

    public String ownerOf(String name) {
        return "team-platform";
    }
}
