"""What the Markdown reports share."""

import re

from conformance.report.terminal import clipped, safe


def code_span(text: str, longest: int = 600) -> str:
    """Text that a host shows as it is, and never makes a link, a mention or an image of."""
    text = clipped(safe(text), longest) or " "
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " if text[0] in "` " or text[-1] in "` " else ""
    return f"{fence}{padding}{text}{padding}{fence}"
