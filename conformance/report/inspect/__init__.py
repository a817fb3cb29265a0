"""The reports of `inspect`, one module per format."""
