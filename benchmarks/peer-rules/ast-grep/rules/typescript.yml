id: name-ts
language: typescript
severity: error
message: Tool name must be snake_case
rule:
  kind: string
  nthChild: 1
  not: {regex: '^["''][a-z][a-z0-9_]*["'']$'}
  inside: {kind: arguments, inside: {kind: call_expression, has: {field: function, regex: '\.(tool|registerTool)$'}}}
---
id: desc-tool-ts
language: typescript
severity: error
message: Tool needs a description of at least 20 characters
rule:
  kind: object
  nthChild: 2
  inside: {kind: arguments, inside: {kind: call_expression, has: {field: function, regex: '\.registerTool$'}}}
  not: {has: {kind: pair, regex: '(?s)^description:\s*(\w|.{22,})'}}
---
id: desc-arg-ts
language: typescript
severity: error
message: Argument needs a description
rule:
  kind: pair
  has: {field: value, regex: '^z\.', not: {regex: '\.describe\('}}
  inside: {stopBy: end, kind: pair, has: {field: key, regex: '^inputSchema$'}}
---
id: template-ts
language: typescript
severity: error
message: A resource template needs a {param}
rule:
  kind: string
  nthChild: 1
  not: {regex: '\{[^}]+\}'}
  inside: {kind: arguments, inside: {kind: new_expression, has: {field: constructor, regex: '^ResourceTemplate$'}}}
---
id: layer-ts
language: typescript
severity: error
message: MCP adapter must not load data
rule:
  kind: call_expression
  has: {field: function, regex: '^(\w+\.)?readFile(Sync)?$'}
  inside: {stopBy: end, kind: call_expression, has: {field: function, regex: '\.(tool|registerTool|registerResource)$'}}
