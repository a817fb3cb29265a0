package fr.si;


public record Service(String name, String description, String owner) {}
