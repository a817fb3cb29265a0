"""What a client would be served, in the same shape for every language and framework."""

from typing import Any, Literal

from msgspec import Struct

from conformance.model.code import Code
from conformance.model.shipped import Shipped
from conformance.model.spans import Slot, Span

Data = dict[str, Any]  # a JSON object with an Unknown for each value that is not known, at any depth
Schema = Data
Presence = Literal[
    "served",
    "conditional",  # behind a condition that cannot be decided
    "off",  # declared, but switched off while optional settings are unset, or `unserved` says why
    "shadowed",  # another declaration of the same name is served instead
]


class Unknown(Struct, frozen=True):
    """A value that could not be worked out. It is never a guess and never a pass."""

    source: str = ""  # the code that stood in the way, quoted, so it needs no translation


Name = str | Unknown
Text = str | None | Unknown  # None: there is no text


class Argument(Struct, frozen=True, kw_only=True):
    name: str
    description: Text
    required: bool | Unknown
    location: Span
    parameter: str = ""  # the handler's, which takes it; "" when the handler is given the whole request
    schema: Schema | Unknown = Unknown()  # its JSON Schema, without the description
    assumed: tuple[str, ...] = ()
    description_slot: Slot | None = None


class Handler(Struct, frozen=True):
    """The function that answers for a primitive."""

    function: str  # its key in Code
    name: str
    location: Span  # its name, or the whole lambda
    may_dispatch: bool = True  # False: if several primitives share it, it cannot tell them apart


UnservedCause = Literal[
    "not-imported",  # detail: the module
    "not-called",  # the function that would register it
    "imported-back",  # the script
    "after-start",
    "other-server",
    "not-connected",
    "listing-replaced",  # the handler that takes the place of its own
    "no-call-handler",  # listed all the same; the handler that is missing
    "not-dispatched",  # listed all the same; the dispatcher
    "null-field",  # listed all the same; the field
    "not-wired",  # the class
    "not-a-bean",  # the class
    "inherited",  # the class of the bean
    "reactive-on-sync",
    "plain-on-async",
    "stateless-exchange",  # the type of the parameter
    "not-indexed",  # the module
]
MismatchCause = Literal[
    "variadic",  # detail: the parameter
    "unwrapped",  # the wrapper
    "receiver",  # the parameter
    "undeclared-key",  # the key
    "no-parameter-names",
    "no-arguments",  # the schema, which the SDK cannot list
    "listing-fails",  # the part of the schema on which the SDK throws
    "not-awaited",  # the callee, or the type of the result
    "output-mismatch",  # the result
    "bare-result",  # the text or the list that stands for a result
    "no-result",
    "unstructured",  # the statement that returns text alone, under an output schema
]
# The detail is the function that is the stub. The last two are said only of a required tool.
StubCause = Literal["not-implemented", "returns-null", "empty", "same-answer", "canned"]


class Flaw(Struct, frozen=True):
    """A certain fault in how a primitive is served. The rule that reports it words each cause."""

    cause: UnservedCause | MismatchCause | StubCause
    location: Span
    detail: str = ""  # a name or a piece of the code, so it needs no translation
    arguments: tuple[str, ...] = ()  # that are served only by this fault, so their texts are not judged


class Primitive(Struct, frozen=True, kw_only=True):
    name: Name
    description: Text
    location: Span  # the name where it is written at the declaration, else the handler's name
    declaration: Span  # the whole annotation, decorator (with its @) or registering call
    options: Span | None = None  # in Python, the call or decorator whose keywords describe it, and no other
    title: Text = None
    handler: Handler | None = None
    presence: Presence = "served"
    assumed: tuple[str, ...] = ()  # fields that depend on an optional setting left unset
    name_slot: Slot | None = None
    description_slot: Slot | None = None
    named_after_handler: bool = False  # renaming the handler changes the public name
    annotations: Data | Unknown = {}  # of a tool or a resource, with the defaults that the framework serves
    icons: list[Data | Unknown] | Unknown = []
    meta: Data | Unknown = {}
    # The expression that gives a field, by its path in the protocol: `outputSchema`, `annotations`,
    # `annotations.readOnlyHint`. What the framework supplies by itself has no place.
    places: dict[str, Span] = {}
    # Why the structure, not a setting, keeps it from being served (it is then "off") or answered.
    unserved: Flaw | None = None
    mismatches: tuple[Flaw, ...] = ()  # between what is served and what the handler takes or returns
    stub: Flaw | None = None
    may_be_answered_for: bool = False  # by a wrapper or a middleware, so an empty handler may be no stub

    @property
    def listed(self) -> bool:
        return self.presence in ("served", "conditional")


class Tool(Primitive, frozen=True, kw_only=True):
    arguments: tuple[Argument, ...] | Unknown
    input_schema: Schema | Unknown | None = None  # as served; None: the framework makes it of the arguments
    schema_extras: Schema = {}  # keys of the input schema beside properties and required, such as $defs
    output_schema: Schema | Unknown | None = None


class Prompt(Primitive, frozen=True, kw_only=True):
    arguments: tuple[Argument, ...] | Unknown


class Binding(Struct, frozen=True, kw_only=True):
    """How a URI's variables meet the handler's parameters, by the framework's own rules."""

    variables: tuple[str, ...] = ()
    parameters: tuple[str, ...] = ()  # injected ones left out
    unmatched_variables: tuple[str, ...] = ()
    unmatched_parameters: tuple[str, ...] = ()
    invalid_expressions: tuple[str, ...] = ()  # `{...}` that the framework does not accept
    takes_any: bool = False  # the handler is given every variable, whatever its name


class Resource(Primitive, frozen=True, kw_only=True):
    """A fixed resource or a template: one edit to the URI can turn either into the other."""

    uri: Name
    is_template: bool
    binding: Binding | Unknown
    mime_type: Text = None
    uri_slot: Slot | None = None
    is_given_any_uri: bool = False  # no router stands before its handler, which gets what a client asks for
    uri_decides_kind: bool = True  # False: the declaration says whether it is a template

    @property
    def may_be_template(self) -> bool:
        return self.is_template or (self.uri_decides_kind and isinstance(self.uri, Unknown))


FailureCause = Literal[
    "unbound-name",  # `name` is used, and nothing has bound it
    "missing-module",  # the project has no module `name`
    "unsupplied-module",  # nor have the standard library and the dependencies
    "missing-member",  # `owner`, a module or class of the project, has no `name`
    "sdk-name",  # `owner`, a part of an SDK, has no `name` in any admitted version
    "keyword",  # `owner` takes no argument `name`
    "arguments",  # `owner` is called with too many or too few arguments; `name` is its signature
    "signature",  # the SDK refuses the parameter `name` of the handler `owner`
    "uri",  # the SDK refuses the URI `name` of the handler `owner`
    "void-handler",  # the handler `owner` returns nothing
    "modifier",  # the handler `owner` is `name`: private, static
    "return-type",  # the handler `owner` may not return the type `name`
    "prompt-argument",  # the argument `name` of the prompt `owner` is not a string
    "duplicate",  # `name` is declared twice
    "server-bindings",  # the handler `owner` is bound to several servers, and the setting `name` is not true
    "no-tool",  # `owner` is given to a provider of tools, and has none
    "not-a-variable",  # the parameter `name` of the resource `owner` is no text variable of its URI
    "no-bean",  # `owner` injects the class `name`, which is not a bean
    "no-attribute",  # the annotation `owner` lacks its mandatory attribute `name`
    "no-return",  # the method `owner` can end without a result
    "never-set",  # the final field `name` is given no value
    "file-name",  # the public class `owner` is in the file `name`
    "capability",  # a handler for the method `owner` is set on a server without the capability `name`
    "schema",  # the SDK refuses `name`, the schema of `owner`
    "misuse",  # `name` is the error that the SDK gives for a well-known mistake
]


class Failure(Struct, frozen=True, kw_only=True):
    """Start-up certainly raises here, or the build refuses the code. It quotes code, and holds no prose."""

    cause: FailureCause
    location: Span
    name: str = ""
    owner: str = ""
    similar: str = ""  # an existing name that may have been meant

    def as_problem(self) -> "Problem":
        """For `Reading.stray_problems`, where start-up dies before it builds a server."""
        return Problem("refused", ": ".join(filter(None, (self.owner, self.name))), self.location, self)


ProblemKind = Literal[
    "syntax", "fence", "truncated", "merge-markers", "encoding", "unreadable", "limit", "refused"
]


class Problem(Struct, frozen=True):
    """A source file or manifest that is not valid, or could not be read."""

    kind: ProblemKind
    detail: str
    location: Span
    failure: Failure | None = None  # of the kind "refused"


class Dependency(Struct, frozen=True, kw_only=True):
    name: str  # group:artifact, or the normalised distribution name
    version: str = ""  # as declared: a version or a range
    location: Span  # the whole declaration: deleting it leaves a valid manifest


class Requirement(Struct, frozen=True, kw_only=True):
    """The framework that the code needs, against what the manifests declare."""

    expected: str  # what to declare, for messages
    manifest: Span | None  # None: the project has none
    declared: tuple[Dependency, ...] | Unknown  # every declaration that provides the framework


class SdkUse(Struct, frozen=True):
    """A part of an SDK that the code cannot start without."""

    name: str  # dotted
    location: Span


class Address(Struct, frozen=True):
    host: str
    location: Span


class SdkGap(Struct, frozen=True, kw_only=True):
    """Start-up code on which some of the admitted releases of an SDK raise."""

    name: str  # what they lack or refuse
    location: Span
    declared: Dependency
    release: str  # the newest of them, with the SDK's name
    is_newest: bool  # a fresh install takes it


class Transport(Struct, frozen=True, kw_only=True):
    kind: Literal["stdio", "http"]
    certain: bool  # False: it may be the other
    # When the framework, or the project, points the process's standard output away from the protocol.
    diverts_stdout: Literal["never", "perhaps", "while-serving", "always"] = "never"
    # Where the project itself says to listen while optional settings are unset.
    addresses: tuple[Address, ...] = ()
    authenticates: bool = False  # some check of callers is in sight; looked for only if there is an address


class Server(Struct, frozen=True, kw_only=True):
    """Primitives are in a stable order of declaration, which gives subjects their identity."""

    name: str
    language: str
    framework: str
    location: Span
    tools: tuple[Tool, ...]
    resources: tuple[Resource, ...]
    prompts: tuple[Prompt, ...]
    instructions: Text = None
    instructions_location: Span | None = None
    code: Code
    requirement: Requirement
    sources: tuple[str, ...]  # shown paths of its project's source files, broken ones included
    problems: tuple[Problem, ...] = ()
    failures: tuple[Failure, ...] = ()
    transport: Transport = Transport(kind="http", certain=False)
    shipped: Shipped | None = None
    sdk_uses: tuple[SdkUse, ...] = ()
    sdk_gaps: tuple[SdkGap, ...] = ()
    out_of_steps: bool = False  # the budget for following its start-up code was spent
    is_agent: bool = False  # it gives its tools straight to a model, without MCP
    session_keys: tuple[str, ...] = ()  # that an agent's tools read from the session, and none of them sets
    surely_empty: bool = False  # it declares nothing, and no code that was not followed can add to it

    @property
    def primitives(self) -> tuple[Primitive, ...]:
        return (*self.tools, *self.resources, *self.prompts)


class Reading(Struct, frozen=True):
    """All that was found under one path."""

    servers: tuple[Server, ...] = ()
    stray_problems: tuple[Problem, ...] = ()  # in projects where no server could be read
