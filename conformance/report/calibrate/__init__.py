"""The reports of `calibrate`, one module per format."""
