"""The reports of `eval`, one module per format."""
