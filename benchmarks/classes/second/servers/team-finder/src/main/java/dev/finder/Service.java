package dev.finder;


public record Service(String name, String description, String owner) {}
