package net.sample.directory;

public record Service(String name, String description, String owner) {}
