"""The reports of `judge`, one module per format."""
