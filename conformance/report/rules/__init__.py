"""The reports of `rules`, one module per format."""
