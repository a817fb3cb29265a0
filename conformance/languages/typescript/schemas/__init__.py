"""Schemas of arguments: zod's, plain JSON Schema, and what each SDK serves for them."""

from conformance.languages.typescript.schemas.exports import MODELS
from conformance.languages.typescript.schemas.serving import (
    Dialect,
    ServedSchema,
    Trap,
    is_raw_shape,
    is_schema,
    served,
)

__all__ = ["MODELS", "Dialect", "ServedSchema", "Trap", "is_raw_shape", "is_schema", "served"]
