"""A bundle of libraries that a package ships beside its own code, and imports the SDK from."""

from conformance.languages.typescript.frameworks.official import SDK_1, SDK_2
from conformance.languages.typescript.frameworks.registry import Registry
from conformance.languages.typescript.interpreter.values import External, Getter, Model
from conformance.languages.typescript.modules import Resolver
from conformance.source.files import SourceFile

_BUNDLE = "vendored"


class BundleResolver(Resolver):
    """Takes a bundle for a library, whose exports are known by their names."""

    def resolve(self, importer: SourceFile, specifier: str) -> SourceFile | str | None:
        found = super().resolve(importer, specifier)
        is_bundled = isinstance(found, str) and found.startswith(".")  # a file that is not to be read
        return _BUNDLE if is_bundled else found


def models(registry: Registry) -> dict[str, Model]:
    names = {"z": "zod.z", "zod": "zod", "yargs": "yargs", "hideBin": "yargs/helpers.hideBin"}
    if registry.version_of(SDK_2):
        names |= {name: f"{SDK_2}.{name}" for name in ("McpServer", "ResourceTemplate")}
        names["serveStdio"] = f"{SDK_2}/stdio.serveStdio"
    elif registry.version_of(SDK_1):
        names |= {name: f"{SDK_1}/server/mcp.{name}" for name in ("McpServer", "ResourceTemplate")}
        names["Server"] = f"{SDK_1}/server/index.Server"
    return {f"{_BUNDLE}.{export}": _alias(name) for export, name in names.items()}


def _alias(name: str) -> Getter:
    return Getter(lambda rt, place: External(name, None, place))
