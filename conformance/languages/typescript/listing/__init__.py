"""From what start-up code registered to what a client is served."""
