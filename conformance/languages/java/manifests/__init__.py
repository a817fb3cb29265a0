"""Builds and application settings: Maven, Gradle, JBang and `application.*` files."""
