"""One module per framework, each defining a `Framework`, and what they share."""
