package io.demo.inventory;

public record Service(String name, String description, String owner) {}
