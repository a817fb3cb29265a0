// Prints what the `server` of each given module lists, exactly as it sends it.
import { pathToFileURL } from "node:url";

function client() {
  const waiting = new Map();
  const transport = {
    async start() {},
    async close() {},
    async send(message) {
      waiting.get(message.id)?.(JSON.parse(JSON.stringify(message)));
    },
  };
  const ask = (method, params = {}) =>
    new Promise((resolve) => {
      const id = waiting.size + 1;
      waiting.set(id, resolve);
      transport.onmessage({ jsonrpc: "2.0", id, method, params });
    });
  return { transport, ask };
}

async function listing(file) {
  const { server } = await import(pathToFileURL(file));
  const { transport, ask } = client();
  const connected = server.connect(transport);
  while (!transport.onmessage) await new Promise(setImmediate);
  const clientInfo = { name: "tests", version: "1" };
  await ask("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
  transport.onmessage({ jsonrpc: "2.0", method: "notifications/initialized" });
  await connected;
  const found = {};
  for (const kind of ["tools", "prompts"]) {
    const { result, error } = await ask(`${kind}/list`);
    if (error && error.code !== -32601) return { error: error.message, started: true };
    found[kind] = result?.[kind] ?? [];
  }
  return found;
}

console.log = console.info = console.debug = console.error;
const all = await Promise.all(
  process.argv.slice(2).map((file) => listing(file).catch((error) => ({ error: error.message, started: false }))),
);
process.stdout.write(JSON.stringify(all), () => process.exit(0));
