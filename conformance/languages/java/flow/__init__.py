"""What a module's methods call, and where their values come from."""
