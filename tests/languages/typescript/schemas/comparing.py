"""Compares what is read with what a real SDK lists."""

from conformance.model.facts import Unknown


class Tally:
    def __init__(self):
        self.parts, self.unknown, self.differences = 0, 0, []

    def compare(self, read, real, where):
        """Each part is equal or unknown."""
        if isinstance(read, Unknown):
            self.parts += size(real)
            self.unknown += size(real)
        elif isinstance(read, dict) and isinstance(real, dict):
            for key in {**read, **real}:
                self.compare(read.get(key, "(absent)"), real.get(key, "(absent)"), f"{where}/{key}")
        elif isinstance(read, list) and isinstance(real, list) and len(read) == len(real):
            for index, pair in enumerate(zip(read, real, strict=True)):
                self.compare(*pair, f"{where}/{index}")
        else:
            self.parts += 1
            if read != real or isinstance(read, bool) != isinstance(real, bool):
                self.differences.append(f"{where}: read {read!r}, listed {real!r}")

    def compare_server(self, server, listing, where):
        tools = {it.name: {"schema": it.input_schema, "arguments": arguments(it)} for it in server.tools}
        listed = {
            it["name"]: {"schema": it["inputSchema"], "arguments": properties(it["inputSchema"])}
            for it in listing["tools"]
        }
        self.compare(tools, listed, where)
        listed = {
            it["name"]: {
                one["name"]: [one.get("description"), one["required"]] for one in it.get("arguments", ())
            }
            for it in listing["prompts"]
        }
        self.compare({it.name: arguments(it) for it in server.prompts}, listed, where)


def size(data):
    parts = data.values() if isinstance(data, dict) else data if isinstance(data, list) else ()
    return sum(map(size, parts)) or 1


def arguments(primitive):
    if isinstance(primitive.arguments, Unknown):
        return primitive.arguments
    return {it.name: [it.description, it.required] for it in primitive.arguments}


def properties(schema):
    required = schema.get("required", ())
    return {
        name: [it.get("description"), name in required] for name, it in schema.get("properties", {}).items()
    }
