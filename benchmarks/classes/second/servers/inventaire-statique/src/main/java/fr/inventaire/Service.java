package fr.inventaire;


public record Service(String name, String description, String owner) {}
