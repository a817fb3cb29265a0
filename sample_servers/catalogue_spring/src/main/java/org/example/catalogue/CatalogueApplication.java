package org.example.catalogue;

import org.springframework.ai.tool.ToolCallbackProvider;
import org.springframework.ai.tool.method.MethodToolCallbackProvider;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

@SpringBootApplication
public class CatalogueApplication {
    public static void main(String[] args) {
        SpringApplication.run(CatalogueApplication.class, args);
    }

    /** The MCP annotations are found by scanning, but {@code @Tool} methods must be handed over. */
    @Bean
    ToolCallbackProvider searchCallbacks(SearchTools tools) {
        return MethodToolCallbackProvider.builder().toolObjects(tools).build();
    }
}
