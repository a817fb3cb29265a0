"""Text edits, and what each language's editor must offer."""
