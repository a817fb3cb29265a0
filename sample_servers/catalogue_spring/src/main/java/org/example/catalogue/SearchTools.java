package org.example.catalogue;

import java.util.List;
import org.springframework.ai.tool.annotation.Tool;
import org.springframework.ai.tool.annotation.ToolParam;
import org.springframework.stereotype.Component;

/** An adapter written with Spring AI's general tool annotations, which a chat client can use too. */
@Component
public class SearchTools {
    private final Catalogue catalogue;

    SearchTools(Catalogue catalogue) {
        this.catalogue = catalogue;
    }

    @Tool(
            name = "search_services",
            description = "Search the services by what they do. Use this when the exact name is not known.")
    public List<Service> searchServices(
            @ToolParam(description = "Word to look for in the summaries, such as invoices") String keyword,
            // The client sees the parameter's own name: the annotation cannot give another.
            @ToolParam(description = "Least critical tier to include, from 1 to 3") int max_tier,
            @ToolParam(description = "Most services to return, 10 if left out", required = false) Integer limit) {
        return catalogue.search(keyword, max_tier, limit == null ? 10 : limit);
    }
}
