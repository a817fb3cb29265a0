"""Schemas that an SDK refuses or drops: the stack, the schema, and what then happens."""

IMPORTS = 'import * as z3 from "zod/v3"; import * as z4 from "zod/v4";\n'
UNION = "z.discriminatedUnion('k', [z.object({ k: z.literal(1) }), z.object({ k: z.literal(2) })])"
JSON_SCHEMA = "{ type: 'object', properties: { a: { type: 'string' } } }"
TRAPS = [
    ("sdk1-zod3", "Page.refine(() => true)", "empty"),
    ("sdk1-zod3", UNION, "empty"),
    ("sdk1-zod3", "{ a: z.date() }", None),
    ("sdk1-zod3", "{ a: z3.string(), b: z4.string() }", "throws"),
    ("sdk1-zod3", JSON_SCHEMA, "throws"),
    ("sdk1-zod4", "Page.refine(() => true)", None),
    ("sdk1-zod4", "Page.transform((it) => it)", "empty"),
    ("sdk1-zod4", "Page.optional()", "empty"),
    ("sdk1-zod4", "{ a: z.array(z.coerce.date()).optional() }", "listing-fails"),
    ("sdk1-zod4", "{ a: z.bigint() }", "listing-fails"),
    ("sdk1-zod4", "{ a: z.string().transform((it) => new Date(it)).pipe(z.date()) }", None),
    ("sdk2", "Page.transform((it) => it)", None),
    ("sdk2", "z.string()", "listing-fails"),
    ("sdk2", "z3.object({ a: z3.string() })", "listing-fails"),
    ("sdk2", "{ a: z3.string() }", "throws"),
    ("sdk2", JSON_SCHEMA, "throws"),
    ("fastmcp", "z.object({ a: z.date() })", "listing-fails"),
    ("fastmcp", "z3.object({ a: z3.date() })", None),
    ("fastmcp", "Page.shape", "throws"),
    ("fastmcp", JSON_SCHEMA, "throws"),
]
