rules:
- id: name-java
  languages: [java]
  severity: ERROR
  message: "Tool name must be snake_case, found $N"
  pattern-either:
  - patterns:
    - pattern: |
        @Tool(..., name = $N, ...) $R $M(...) { ... }
    - metavariable-regex: {metavariable: $N, regex: '^(?!"?[a-z][a-z0-9_]*"?$)', constant-propagation: true}
  - patterns:
    - pattern: |
        @Tool(...) $R $N(...) { ... }
    - pattern-not: |
        @Tool(..., name = $X, ...) $R $N(...) { ... }
    - metavariable-regex: {metavariable: $N, regex: '^(?![a-z][a-z0-9_]*$)'}
- id: desc-tool-java
  languages: [java]
  severity: ERROR
  message: "Tool $M needs a description of at least 20 characters"
  patterns:
  - pattern: |
      @Tool(...) $R $M(...) { ... }
  - pattern-not: |
      @Tool(..., description = "=~/(?s).{20,}/", ...) $R $M(...) { ... }
- id: desc-arg-java
  languages: [java]
  severity: ERROR
  message: "Argument $P needs a description of at least 10 characters"
  patterns:
  - pattern: |
      @Tool(...) $R $M(..., $T $P, ...) { ... }
  - pattern-not: |
      @Tool(...) $R $M(..., @ToolArg(..., description = "=~/(?s).{10,}/", ...) $T $P, ...) { ... }
  - metavariable-regex: {metavariable: $T, regex: '^(?!McpLog|McpConnection|Progress|Cancellation|RequestId|Roots|Sampling|Elicitation|Meta)'}
- id: template-java
  languages: [java]
  severity: ERROR
  message: "uriTemplate needs a {param}, found $U"
  patterns:
  - pattern: |
      @ResourceTemplate(..., uriTemplate = $U, ...) $R $M(...) { ... }
  - pattern-not: |
      @ResourceTemplate(..., uriTemplate = "=~/.*[{][^}]+[}]/", ...) $R $M(...) { ... }
- id: layer-java
  languages: [java]
  severity: ERROR
  message: "MCP adapter $C must not load data"
  patterns:
  - pattern-inside: |
      class $C { ... @Tool(...) $R $M(...) { ... } ... }
  - pattern-either:
    - pattern: $X.getResourceAsStream(...)
    - pattern: $X.readTree(...)
    - pattern: $X.readValue(...)
    - pattern: Files.readString(...)
- id: name-py
  languages: [python]
  severity: ERROR
  message: "Tool name must be snake_case, found $N"
  pattern-either:
  - patterns:
    - pattern: |
        @$S.tool(..., name=$N, ...)
        def $F(...): ...
    - metavariable-regex: {metavariable: $N, regex: '^(?!"?[a-z][a-z0-9_]*"?$)', constant-propagation: true}
  - patterns:
    - pattern-either:
      - pattern: |
          @$S.tool(...)
          def $F(...): ...
      - pattern: |
          @$S.tool
          def $F(...): ...
    - pattern-not: |
        @$S.tool(..., name=$X, ...)
        def $F(...): ...
    - metavariable-regex: {metavariable: $F, regex: '^(?![a-z][a-z0-9_]*$)'}
- id: desc-tool-py
  languages: [python]
  severity: ERROR
  message: "Tool $F needs a description of at least 20 characters"
  patterns:
  - pattern-either:
    - pattern: |
        @$S.tool(...)
        def $F(...): ...
    - pattern: |
        @$S.tool
        def $F(...): ...
  - pattern-not: |
      @$S.tool(..., description="=~/(?s)\S.{18,}\S/", ...)
      def $F(...): ...
  - pattern-not: |
      def $F(...):
          "=~/(?s)\s*\S.{18,}\S/"
          ...
- id: desc-arg-py
  languages: [python]
  severity: ERROR
  message: "Argument $P needs a description"
  patterns:
  - pattern-either:
    - pattern: |
        @$S.tool(...)
        def $F(..., $P: $T, ...): ...
    - pattern: |
        @$S.tool
        def $F(..., $P: $T, ...): ...
  - metavariable-regex: {metavariable: $T, regex: '(?s)^(?!Context|Annotated\[.*(description\s*=\s*|,\s*)"[^"]{10,})'}
  - pattern-not: |
      def $F(..., $P: $T = Field(..., description="=~/.{10,}/", ...), ...): ...
  - pattern-not: |
      def $F(...):
          "=~/(?s).*Args:/"
          ...
- id: template-py
  languages: [python]
  severity: ERROR
  message: "Resource $F takes a parameter but its URI has no {param}"
  patterns:
  - pattern: |
      @$S.resource($U, ...)
      def $F($P, ...): ...
  - pattern-not: |
      @$S.resource("=~/.*\{[^}]+\}/", ...)
      def $F(...): ...
- id: layer-py
  languages: [python]
  severity: ERROR
  message: "MCP adapter must not load data"
  patterns:
  - pattern-inside: |
      $S = FastMCP(...)
      ...
  - pattern-either:
    - pattern: json.load(...)
    - pattern: open(...)
    - pattern: $X.read_text(...)
