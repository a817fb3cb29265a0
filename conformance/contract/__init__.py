"""What changes for the clients of a server between two of its versions."""
