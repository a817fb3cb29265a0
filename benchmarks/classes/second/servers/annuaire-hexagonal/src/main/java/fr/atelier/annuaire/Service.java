package fr.atelier.annuaire;


public record Service(String name, String description, String owner) {}
