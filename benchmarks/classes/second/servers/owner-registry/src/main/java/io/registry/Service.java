package io.registry;


public record Service(String name, String description, String owner) {}
