package fr.ecole.parc;

public record Service(String name, String description, String owner) {}
