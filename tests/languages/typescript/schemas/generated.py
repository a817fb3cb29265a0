"""Servers with random zod schemas, which each of the real SDKs accepts."""

import json
from random import Random

HEADS = {
    "sdk1": 'import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";\n',
    "sdk2": 'import { McpServer } from "@modelcontextprotocol/server";\n',
    "fastmcp": 'import { FastMCP as McpServer } from "fastmcp";\n',
}
STRING_CHECKS = [".min(1)", ".max(40)", ".length(8)", ".regex(/^[a-z]+\\d?$/)", ".url()", ".trim()"]
RARE_STRING_CHECKS = [
    ".email()",
    ".uuid()",
    ".datetime()",
    ".startsWith('a.b')",
    ".endsWith('/w')",
    ".nonempty()",
]
NUMBER_CHECKS = [
    ".int()",
    ".min(1)",
    ".max(100)",
    ".positive()",
    ".nonnegative()",
    ".lt(50)",
    ".multipleOf(5)",
]
LEAVES = [
    ("z.boolean()", "true"),
    ("z.enum(['asc', 'desc'])", "'asc'"),
    ("z.enum(COLOURS)", "'red'"),
    ("z.enum(COLOURS).exclude(['blue'])", "'red'"),
    ("z.nativeEnum(Level)", "Level.Low"),
    ("z.literal('fixed')", "'fixed'"),
    ("z.literal(3)", "3"),
    ("z.union([z.literal(1), z.literal('two')])", "1"),
    ("z.any()", "0"),
    ("z.unknown()", "0"),
    ("z.coerce.number()", "7"),
    ("z.coerce.string()", "'s'"),
    ("z.coerce.boolean()", "false"),
    ("z.string({ description: 'As an option.' })", "'s'"),
    ("shared", "'s'"),
    ("Page.shape.size", "2"),
]
WRAPPERS = [
    *[".optional()"] * 4,
    *[".describe(TEXT)"] * 5,
    *[".default(SAMPLE)"] * 2,
    ".nullable()",
    ".nullish()",
    ".default(() => (SAMPLE))",
    ".catch(SAMPLE)",
    ".readonly()",
    ".brand('b')",
    ".refine((value) => value !== 'no')",
    ".refine((value) => value !== undefined)",
    ".superRefine(() => {})",
    ".transform((value) => value)",
    ".pipe(z.any())",
]
RESHAPINGS = [
    ".strict()",
    ".passthrough()",
    ".partial()",
    ".partial().required()",
    ".partial({ a0: true })",
    ".extend({ more: z.number().describe('More.') })",
    ".extend(Page.shape)",
    ".merge(Page)",
    ".pick({ a0: true })",
    ".extend({ gone: z.string() }).omit({ gone: true })",
    ".catchall(z.string())",
    ".describe(TEXT)",
]
DEFINITIONS = """import { z } from "zod";
const COLOURS = ["red", "green", "blue"];
const Level = { Low: "low", High: "high" };
const shared = z.string().min(1).describe("Used in several places.");
const Page = z.object({ size: z.number().int().default(10), cursor: z.string().optional() });
"""
PRELUDE = """const answer = async () => ({ content: [] });
export const server = new McpServer({ name: "generated", version: "1.0.0" });
"""


def server(stack, body):
    return HEADS[stack.partition("-")[0]] + DEFINITIONS + PRELUDE + body


def tool(stack, name, schema):
    if stack == "fastmcp":
        return f"server.addTool({{ name: '{name}', parameters: {schema}, execute: answer }});\n"
    return f"server.registerTool('{name}', {{ inputSchema: {schema} }}, answer);\n"


class Generator:
    def __init__(self, stack, seed):
        self.stack, self.random = stack, Random(f"{stack} {seed}")

    def source(self):
        lines = []
        for index in range(6):
            is_raw = self.stack != "fastmcp" and self.random.random() < 0.5
            lines.append(tool(self.stack, f"tool_{index}", self.shape(2) if is_raw else self.object(2)))
        if self.stack != "fastmcp":
            lines.append(f"server.registerPrompt('ask', {{ argsSchema: {self.shape(0)} }}, answer);\n")
        return server(self.stack, "".join(lines))

    def some(self, choices, most):
        chosen = "".join(self.random.choices(choices, k=self.random.randint(0, most)))
        return chosen.replace("TEXT", json.dumps(f"Text {self.random.randrange(1000)}."))

    def shape(self, depth):
        fields = [f"a{index}: {self.field(depth)}" for index in range(self.random.randint(1, 4))]
        return "{ " + ", ".join(fields + ["...Page.shape"] * (self.random.random() < 0.1)) + " }"

    def object(self, depth):
        return f"z.object({self.shape(depth)}){self.some(RESHAPINGS, 2)}"

    def field(self, depth):
        schema, sample = self.bare(depth)
        schema += self.some(WRAPPERS, 3).replace("SAMPLE", sample)
        return f"z.preprocess((value) => value, {schema})" if self.random.random() < 0.04 else schema

    def bare(self, depth):
        kind = self.random.randrange(14 if depth else 8)
        if kind < 3:
            return "z.string()" + self.some(STRING_CHECKS * 3 + RARE_STRING_CHECKS, 2), "'abcdefgh'"
        if kind < 5:
            return "z.number()" + self.some(NUMBER_CHECKS, 3), "5"
        if kind < 8:
            return self.random.choice(LEAVES)
        first, second = self.field(depth - 1), self.field(depth - 1)
        if kind < 10:
            return f"z.array({first}){self.some(['.min(1)', '.max(9)'], 2)}", "[]"
        if kind < 12:
            return self.object(depth - 1), "{}"
        cases = f"z.object({{ k: z.literal('x'), x: {first} }}), z.object({{ k: z.literal('y') }})"
        return self.random.choice(
            [
                (f"{first}.array()", "[]"),
                (f"z.record(z.string(), {first})", "{}"),
                (f"z.record(z.enum(COLOURS), {first})", "{}"),
                (f"z.union([{first}, {second}])", "1"),
                (f"z.string().or({first})", "'s'"),
                (f"z.tuple([{first}, {second}])", "[]"),
                (f"z.lazy(() => {first})", "1"),
                (f"z.discriminatedUnion('k', [{cases}])", "{ k: 'y' }"),
                (f"Page.and(z.object({{ x: {first} }}))", "{}"),
            ]
        )
