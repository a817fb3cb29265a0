"""From a class's submissions to marks."""
