package org.example.catalogue;

/** One entry of the catalogue. Tier 1 is the most critical. */
public record Service(String name, String summary, String team, int tier) {}
