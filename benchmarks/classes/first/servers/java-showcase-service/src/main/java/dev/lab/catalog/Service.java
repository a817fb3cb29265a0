package dev.lab.catalog;

public record Service(String name, String description, String owner) {}
