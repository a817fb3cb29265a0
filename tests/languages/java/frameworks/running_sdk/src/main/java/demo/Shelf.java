package demo;

import io.modelcontextprotocol.json.McpJsonDefaults;
import io.modelcontextprotocol.json.McpJsonMapper;
import io.modelcontextprotocol.server.McpServer;
import io.modelcontextprotocol.server.McpServerFeatures.*;
import io.modelcontextprotocol.server.transport.StdioServerTransportProvider;
import io.modelcontextprotocol.spec.McpSchema.*;
import java.util.*;

/** Declares its primitives in as many of the official SDK's ways as fit in one server. */
public class Shelf {
    private static final String FIND = "find_" + "book";
    private static final String BY_TITLE = """
        {"type": "object",
         "properties": {"title": {"type": "string", "description": "Titre exact du livre"},
                        "limit": {"type": "integer"}},
         "required": ["title"]}
        """;

    public static void main(String[] args) {
        McpJsonMapper json = McpJsonDefaults.getMapper();
        var find = Tool.builder().name(FIND).description("Cherche un livre déjà rangé.")
            .inputSchema(json, BY_TITLE).build();
        var sheet = new ResourceTemplate("book://{title}", "sheet", "Sheet", "One book.", "text/plain", null);
        var index = Resource.builder().uri("book://index").name("index").description("Every title.")
            .annotations(new Annotations(List.of(Role.USER), 0.5)).build();
        var review = new Prompt("review", "Drafts a review.", List.of(
            new PromptArgument("title", "The book", true), new PromptArgument("tone", null, false)));

        var server = McpServer.sync(new StdioServerTransportProvider(json))
            .serverInfo("shelf", "1").instructions("Find a book first.")
            .capabilities(ServerCapabilities.builder().tools(false).resources(false, false).prompts(false).build())
            .toolCall(find, (exchange, request) -> reply("found"))
            .tools(byAuthor("count_books", "Counts an author's books."), byAuthor("list_books", null), lend())
            .resources(new SyncResourceSpecification(index, (exchange, request) -> null))
            .resourceTemplates(new SyncResourceTemplateSpecification(sheet, (exchange, request) -> null))
            .prompts(new SyncPromptSpecification(review, (exchange, request) -> null));
        server.build();
    }

    private static SyncToolSpecification byAuthor(String name, String description) {
        Map<String, Object> properties = new LinkedHashMap<>();
        properties.put("author", Map.of("type", "string", "description", "Family name"));
        var schema = new JsonSchema("object", properties, List.of("author"), null, null, null);
        return SyncToolSpecification.builder()
            .tool(Tool.builder().name(name).description(description).inputSchema(schema).build())
            .callHandler((exchange, request) -> reply(name))
            .build();
    }

    private static SyncToolSpecification lend() {
        var schema = new JsonSchema("object", Map.of(), List.of(), false, null, null);
        var tool = new Tool("lend_book", "Lend", "Lends the last book found.", schema, Map.of("type", "object"),
            new ToolAnnotations("Lend it", false, true, null, null, null), Map.of("desk", 2));
        return new SyncToolSpecification(tool, (exchange, request) -> reply("lent"));
    }

    private static CallToolResult reply(String text) {
        return CallToolResult.builder().addTextContent(text).build();
    }
}
