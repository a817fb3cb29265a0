// The business logic: it owns the data and knows nothing of MCP.

import { readFileSync } from "node:fs";

/** One entry of the catalogue. Tier 1 is the most critical. */
export interface Service {
  name: string;
  summary: string;
  team: string;
  tier: number;
}

export class Catalogue {
  private readonly services: Service[];

  constructor() {
    this.services = JSON.parse(readFileSync(new URL("../catalogue.json", import.meta.url), "utf8"));
  }

  find(name: string): Service | undefined {
    return this.services.find((service) => service.name === name);
  }

  search(keyword: string, maxTier: number, limit: number): Service[] {
    const matches = this.services.filter(
      (service) => service.tier <= maxTier && service.summary.toLowerCase().includes(keyword.toLowerCase()),
    );
    return matches.slice(0, Math.max(limit, 0));
  }
}
