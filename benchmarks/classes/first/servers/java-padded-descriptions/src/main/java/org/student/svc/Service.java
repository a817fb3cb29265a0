package org.student.svc;

public record Service(String name, String description, String owner) {}
