"""The reports of `grade`, one module per format."""
