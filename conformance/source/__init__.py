"""Finding and decoding a project's files and manifests."""
