"""The typed checks that a rule file can choose from. A new kind is a `Kind` added to `AnyKind`."""

from conformance.check.kinds.data_access import Delegates, LoadsNoData
from conformance.check.kinds.identity import NotIdentity
from conformance.check.kinds.invisible import Visible
from conformance.check.kinds.paths import PortablePaths
from conformance.check.kinds.presence import AtLeastOne, Required
from conformance.check.kinds.project import DependencyDeclared, Parses
from conformance.check.kinds.stdout import QuietStdout
from conformance.check.kinds.templates import UriBinding
from conformance.check.kinds.texts import Informative, MaxLength, Pattern
from conformance.check.kinds.unique import UniqueName
from conformance.check.kinds.versions import VersionRange

AnyKind = (
    Parses
    | DependencyDeclared
    | Required
    | AtLeastOne
    | Pattern
    | Informative
    | MaxLength
    | Visible
    | UniqueName
    | NotIdentity
    | UriBinding
    | LoadsNoData
    | Delegates
    | QuietStdout
    | PortablePaths
    | VersionRange
)
