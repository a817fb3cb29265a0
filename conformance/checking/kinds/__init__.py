"""The typed checks that a rule file can choose from. A new kind is a `Kind` listed in `KINDS`."""

from importlib import import_module

from conformance.checking.kinds.base import Kind

# Each tag, with its module and class. A module is imported only when a rule needs it.
KINDS = {
    "parses": "project:Parses",
    "starts": "project:Starts",
    "dependency-declared": "project:DependencyDeclared",
    "required": "presence:Required",
    "at-least-one": "presence:AtLeastOne",
    "pattern": "texts:Pattern",
    "informative": "texts:Informative",
    "max-length": "texts:MaxLength",
    "visible": "invisible:Visible",
    "unique-name": "unique:UniqueName",
    "valid-listing": "validity:ValidListing",
    "portable": "portability:Portable",
    "json-path": "queries:JsonPath",
    "not-identity": "identity:NotIdentity",
    "uri-binding": "templates:UriBinding",
    "loads-no-data": "data_access:LoadsNoData",
    "delegates": "delegation:Delegates",
    "quiet-stdout": "stdout:QuietStdout",
    "avoids-effects": "effects:AvoidsEffects",
    "flags-errors": "failures:FlagsErrors",
    "guarded-bind": "listening:GuardedBind",
    "portable-paths": "paths:PortablePaths",
    "usable-data": "shipped:UsableData",
    "no-flow": "sinks:NoFlow",
    "version-range": "versions:VersionRange",
    "served": "handlers:Served",
    "signature-agrees": "handlers:SignatureAgrees",
    "not-stub": "handlers:NotStub",
}


def kind_named(tag: str) -> type[Kind]:
    module, _, name = KINDS[tag].partition(":")
    kind: type[Kind] = getattr(import_module(f"{__name__}.{module}"), name)
    return kind
