# Save as .github/workflows/mcp-conformance.yml. Replace OWNER and REVISION.
name: MCP conformance

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      security-events: write # for the SARIF upload only
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Check
        uses: OWNER/mcp-conformance@REVISION
        with:
          reports: code-scanning=mcp-conformance.sarif
      - name: Upload to code scanning
        if: ${{ !cancelled() && hashFiles('mcp-conformance.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: mcp-conformance.sarif
          category: mcp-conformance
