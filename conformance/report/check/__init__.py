"""The reports of `check`, one module per format."""
