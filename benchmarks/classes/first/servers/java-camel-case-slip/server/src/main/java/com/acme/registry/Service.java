package com.acme.registry;

public record Service(String name, String description, String owner) {}
