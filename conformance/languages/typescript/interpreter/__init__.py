"""Follows start-up code within a budget, without running it."""
