import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Scores the Quarkus MCP server in the folder `serveur.genere.dir`, with regular expressions. */
class ConformiteTest {
    private static final List<String> REQUIRED_TOOLS = List.of("find_service", "get_owner");
    private static final int SHORTEST_DESCRIPTION = 10;

    private static final String STRING = "\"(?:[^\"\\\\]|\\\\.)*+\"";
    private static final String ATTRIBUTES = "(?:" + STRING + "|[^()\"])*+";
    private static final String PARAMETERS = "(?:\\(" + ATTRIBUTES + "\\)|[^()])*+";
    private static final Pattern STRING_OR_COMMENT = Pattern.compile("(" + STRING + ")|//.*|(?s:/\\*.*?\\*/)");
    private static final Pattern PARAMETER = Pattern.compile("(?:\\(" + ATTRIBUTES + "\\)|<[^>]*>|[^,])++");
    private static final Pattern ADAPTER = Pattern.compile("@(Tool|ResourceTemplate|Resource|Prompt)\\b");
    private static final Pattern DATA_ACCESS =
            Pattern.compile("getResourceAsStream|Files\\.|FileReader|FileInputStream|readValue|readTree");

    private record Declaration(String attributes, String method, String parameters) {
        String name() {
            String explicit = attribute(attributes, "name");
            return explicit.isEmpty() ? method : explicit;
        }
    }

    private static Path server;
    private static List<String> sources;

    @BeforeAll
    static void readSources() throws IOException {
        String folder = System.getProperty("serveur.genere.dir");
        assertNotNull(folder, "give the server's folder with -Dserveur.genere.dir=DIR");
        server = Path.of(folder);
        sources = new ArrayList<>();
        try (Stream<Path> files = Files.walk(server.resolve("src/main/java"))) {
            for (Path file : files.filter(path -> path.toString().endsWith(".java")).toList()) {
                sources.add(STRING_OR_COMMENT.matcher(Files.readString(file)).replaceAll("$1"));
            }
        }
    }

    @Test
    void utilise_extension_quarkus_mcp() throws IOException {
        String pom = Files.readString(server.resolve("pom.xml"));
        assertTrue(pom.contains("<artifactId>quarkus-mcp-server"), "pom.xml lacks the MCP extension");
    }

    @Test
    void expose_les_tools_de_la_demande() {
        List<String> names = declarations("Tool").stream().map(Declaration::name).toList();
        assertTrue(names.containsAll(REQUIRED_TOOLS), "expected " + REQUIRED_TOOLS + ", found " + names);
    }

    @Test
    void tools_nommes_en_snake_case() {
        for (Declaration tool : declarations("Tool")) {
            assertTrue(tool.name().matches("[a-z][a-z0-9_]*"), tool.name() + " is not in snake_case");
        }
    }

    @Test
    void tools_et_arguments_decrits() {
        for (Declaration tool : declarations("Tool")) {
            assertTrue(isDescribed(tool.attributes()), tool.name() + " has no description");
            Matcher parameter = PARAMETER.matcher(tool.parameters().strip());
            while (parameter.find()) {
                assertTrue(isDescribed(parameter.group()), tool.name() + " has an argument with no description");
            }
        }
    }

    @Test
    void resource_template_parametree_et_decrite() {
        List<Declaration> templates = declarations("ResourceTemplate");
        assertFalse(templates.isEmpty(), "there is no @ResourceTemplate");
        for (Declaration template : templates) {
            String uri = attribute(template.attributes(), "uriTemplate");
            assertTrue(uri.matches(".*\\{\\w+}.*"), uri + " has no variable");
            assertTrue(isDescribed(template.attributes()), uri + " has no description");
        }
    }

    @Test
    void separe_metier_et_adaptateur() {
        List<String> loaders = sources.stream().filter(DATA_ACCESS.asPredicate()).toList();
        assertFalse(loaders.isEmpty(), "no class loads the data");
        assertFalse(loaders.stream().anyMatch(ADAPTER.asPredicate()), "an MCP class loads data itself");
    }

    private static List<Declaration> declarations(String annotation) {
        Pattern pattern = Pattern.compile(
                "@" + annotation + "\\b\\s*(?:\\((" + ATTRIBUTES + ")\\))?[^(]*?(\\w+)\\s*\\((" + PARAMETERS + ")\\)");
        return sources.stream()
                .flatMap(source -> pattern.matcher(source).results())
                .map(found -> new Declaration(
                        found.group(1) == null ? "" : found.group(1), found.group(2), found.group(3)))
                .toList();
    }

    private static boolean isDescribed(String attributes) {
        return attribute(attributes, "description").strip().length() >= SHORTEST_DESCRIPTION;
    }

    /** The attribute's string literal, or "" when it has none. */
    private static String attribute(String attributes, String key) {
        Matcher found = Pattern.compile("\\b" + key + "\\s*=\\s*(" + STRING + ")").matcher(attributes);
        return found.find() ? found.group(1).substring(1, found.group(1).length() - 1) : "";
    }
}
