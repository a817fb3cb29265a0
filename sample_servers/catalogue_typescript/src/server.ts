// The MCP adapter: it names and describes what is served, and leaves the work to the catalogue.

import { McpServer, ResourceTemplate } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

import { Catalogue } from "./catalogue.js";

const server = new McpServer({ name: "catalogue", version: "1.0.0" });
const catalogue = new Catalogue();

function notFound(name: string): Error {
  return new Error(`No service is named '${name}'. Try search_services.`);
}

server.registerTool(
  "find_service",
  {
    description: "Find one service by its exact name. Returns its summary, team and tier.",
    inputSchema: { name: z.string().describe("Exact service name, such as billing") },
  },
  async ({ name }) => {
    const service = catalogue.find(name);
    if (!service) {
      throw notFound(name);
    }
    return { content: [{ type: "text", text: JSON.stringify(service) }] };
  },
);

server.registerTool(
  "get_owner",
  {
    description: "Get the name of the team that owns a service.",
    inputSchema: { name: z.string().describe("Exact service name, such as billing") },
  },
  async ({ name }) => {
    const service = catalogue.find(name);
    if (!service) {
      throw notFound(name);
    }
    return { content: [{ type: "text", text: service.team }] };
  },
);

server.registerTool(
  "search_services",
  {
    description: "Search the services by what they do. Use this when the exact name is not known.",
    inputSchema: {
      keyword: z.string().describe("Word to look for in the summaries, such as invoices"),
      max_tier: z.number().int().describe("Least critical tier to include, from 1 to 3"),
      limit: z.number().int().default(10).describe("Most services to return"),
    },
  },
  async ({ keyword, max_tier, limit }) => {
    const services = catalogue.search(keyword, max_tier, limit);
    return { content: [{ type: "text", text: JSON.stringify(services) }] };
  },
);

server.registerResource(
  "service_record",
  new ResourceTemplate("service://{name}", { list: undefined }),
  { description: "The full record of one service, as JSON.", mimeType: "application/json" },
  async (uri, { name }) => {
    const service = catalogue.find(String(name));
    if (!service) {
      throw notFound(String(name));
    }
    return { contents: [{ uri: uri.href, text: JSON.stringify(service) }] };
  },
);

server.registerPrompt(
  "draft_incident_notice",
  {
    description: "Draft a notice to the team that owns a failing service.",
    argsSchema: {
      service: z.string().describe("Exact name of the failing service"),
      symptom: z.string().describe("What users see, such as slow payments"),
    },
  },
  ({ service, symptom }) => {
    const text = `Find the team that owns ${service}, then draft a short notice to it about: ${symptom}`;
    return { messages: [{ role: "user", content: { type: "text", text } }] };
  },
);

await server.connect(new StdioServerTransport());
