"""The typed checks that a rule file can choose from. A new kind is a `Kind` added to `AnyKind`."""

from conformance.check.kinds.data_access import Delegates, LoadsNoData
from conformance.check.kinds.presence import AtLeastOne, Required
from conformance.check.kinds.project import DependencyDeclared, Parses
from conformance.check.kinds.templates import UriBinding
from conformance.check.kinds.texts import Informative, Pattern

AnyKind = (
    Parses
    | DependencyDeclared
    | Required
    | AtLeastOne
    | Pattern
    | Informative
    | UriBinding
    | LoadsNoData
    | Delegates
)
