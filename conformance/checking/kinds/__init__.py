"""The typed checks that a rule file can choose from. A new kind is a `Kind` added to `AnyKind`."""

from conformance.checking.kinds.data_access import LoadsNoData
from conformance.checking.kinds.delegation import Delegates
from conformance.checking.kinds.effects import AvoidsEffects
from conformance.checking.kinds.failures import FlagsErrors
from conformance.checking.kinds.handlers import NotStub, Served, SignatureAgrees
from conformance.checking.kinds.identity import NotIdentity
from conformance.checking.kinds.invisible import Visible
from conformance.checking.kinds.listening import GuardedBind
from conformance.checking.kinds.paths import PortablePaths
from conformance.checking.kinds.portability import Portable
from conformance.checking.kinds.presence import AtLeastOne, Required
from conformance.checking.kinds.project import DependencyDeclared, Parses, Starts
from conformance.checking.kinds.queries import JsonPath
from conformance.checking.kinds.shipped import UsableData
from conformance.checking.kinds.sinks import NoFlow
from conformance.checking.kinds.stdout import QuietStdout
from conformance.checking.kinds.templates import UriBinding
from conformance.checking.kinds.texts import Informative, MaxLength, Pattern
from conformance.checking.kinds.unique import UniqueName
from conformance.checking.kinds.validity import ValidListing
from conformance.checking.kinds.versions import VersionRange

AnyKind = (
    Parses
    | Starts
    | DependencyDeclared
    | Required
    | AtLeastOne
    | Pattern
    | Informative
    | MaxLength
    | Visible
    | UniqueName
    | ValidListing
    | Portable
    | JsonPath
    | NotIdentity
    | UriBinding
    | LoadsNoData
    | Delegates
    | QuietStdout
    | AvoidsEffects
    | FlagsErrors
    | GuardedBind
    | PortablePaths
    | UsableData
    | NoFlow
    | VersionRange
    | Served
    | SignatureAgrees
    | NotStub
)
