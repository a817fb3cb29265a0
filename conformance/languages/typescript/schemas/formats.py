"""The formats of strings, as zod 3 and zod 4 name them in JSON Schema."""

from msgspec import Struct


class Format(Struct, frozen=True):
    in_3: str  # "": zod 3 gives a pattern instead
    in_4: str
    has_pattern_in_4: bool = True


FORMATS = {
    "email": Format("email", "email"),
    "url": Format("uri", "uri", has_pattern_in_4=False),
    "httpUrl": Format("uri", "uri", has_pattern_in_4=False),
    "datetime": Format("date-time", "date-time"),
    "time": Format("time", ""),
    "jwt": Format("", "jwt", has_pattern_in_4=False),
    **dict.fromkeys(("uuid", "guid", "uuidv4", "uuidv6", "uuidv7"), Format("uuid", "uuid")),
    **{it: Format(it, it) for it in ("date", "duration")},
    **{it: Format("", it) for it in ("cuid", "cuid2", "ulid", "nanoid", "emoji", "base64url", "base64")},
    **{it: Format("", it) for it in ("ipv4", "ipv6", "cidrv4", "cidrv6", "e164", "hostname", "hex")},
    **{it: Format("", it) for it in ("lowercase", "uppercase")},
}
