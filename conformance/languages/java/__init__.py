"""Java: Quarkus, Spring, Micronaut, Helidon, LangChain4j and the official SDK."""
