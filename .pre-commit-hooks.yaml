- id: mcp-conformance
  name: mcp-conformance
  description: Check MCP servers from their sources, without running them.
  language: python
  entry: mcp-conformance check
  args: ["."]
  # A finding may come from any file of a server, so the whole of it is read, once.
  pass_filenames: false
  files: '\.(py|java|[cm]?[jt]sx?|toml|gradle|kts|properties|ya?ml|cfg)$|(^|/)(pom\.xml|package(-lock)?\.json|[tj]sconfig[^/]*\.json|(yarn|bun)\.lock|Pipfile|requirements[^/]*\.txt|[^/]*baseline[^/]*\.json)$'
