"""The reports of `mutate`, one module per format."""
