"""TypeScript and JavaScript."""

TYPED = (".ts", ".tsx", ".mts", ".cts")
SUFFIXES = (*TYPED, ".js", ".jsx", ".mjs", ".cjs")
PACKAGE = "package.json"
LOCKS = ("package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock")
SDKS = ("@modelcontextprotocol/sdk", "@modelcontextprotocol/server", "fastmcp")
TESTS = (
    r"(?:(?:^|/)(?:__(?:tests?|mocks|fixtures)__|e2e)/.*|[.-](?:test|spec|test-d)|(?:^|/)tests?)"
    r"\.[cm]?[jt]sx?$"
)
