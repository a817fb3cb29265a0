"""Two or more ways to generate a server, compared on the same cases."""
