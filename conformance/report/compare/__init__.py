"""The reports of `compare`, one module per format."""
