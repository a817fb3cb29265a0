package fr.atelier.annuaire;

public record Fiche(String nom, String role, String equipe) {}
