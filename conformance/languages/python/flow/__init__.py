"""What a project's functions call, and where their values come from."""
