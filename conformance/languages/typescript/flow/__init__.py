"""What the functions of a TypeScript server do, as the summaries of `model.code`."""
