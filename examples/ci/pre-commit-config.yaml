# Add to .pre-commit-config.yaml. Replace OWNER and REVISION.
repos:
  - repo: https://github.com/OWNER/mcp-conformance
    rev: REVISION
    hooks:
      - id: mcp-conformance
        # Optional. It replaces the default, ["."], so it must name a path.
        args: [".", "--strict"]
