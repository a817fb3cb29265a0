"""Business layer: all domain logic and data access live here."""


def passthrough(value):
    return value
