package com.enterprise;


public record Service(String name, String description, String owner) {}
