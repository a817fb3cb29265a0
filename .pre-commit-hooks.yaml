- id: mcp-conformance
  name: mcp-conformance
  description: Check MCP servers from their sources, without running them.
  language: python
  entry: mcp-conformance check
  args: ["."]
  # A finding may come from any file of a server, so the whole of it is read, once.
  pass_filenames: false
  files: '\.(py|java|toml|gradle|kts|properties|ya?ml|cfg)$|(^|/)(pom\.xml|Pipfile|requirements[^/]*\.txt|[^/]*baseline[^/]*\.json)$'
