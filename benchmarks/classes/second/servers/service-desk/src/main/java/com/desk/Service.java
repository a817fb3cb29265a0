package com.desk;


public record Service(String name, String description, String owner) {}
