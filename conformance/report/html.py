"""Self-contained HTML pages. Each template extends templates/base.html; Jinja2 is imported on first use."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from conformance.checking.translation import ENGLISH
from conformance.report.terminal import place, safe

if TYPE_CHECKING:
    from jinja2 import Environment

_TEMPLATES = Path(__file__).with_name("templates")


def render_page(template: str, **values: object) -> str:
    """The page is ASCII, so it is safe on any terminal and in any encoding."""
    page = _environment().get_template(template).render(values)
    return page.encode("ascii", "xmlcharrefreplace").decode("ascii")


@cache
def _environment() -> "Environment":
    from base64 import b64encode
    from hashlib import sha256

    from jinja2 import Environment, FileSystemLoader, StrictUndefined
    from markupsafe import Markup

    def visible(value: object) -> object:
        """Invisible and direction-changing characters are spelled out, as in the terminal."""
        return safe(value) if isinstance(value, str) and not isinstance(value, Markup) else value

    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES.parent),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=visible,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(place=place)
    environment.globals["english"] = ENGLISH
    # The page's content security policy admits these two texts, by their digests, and nothing else.
    for name, file in (("style", "page.css"), ("script", "page.js")):
        text = (_TEMPLATES / file).read_text(encoding="ascii")
        digest = b64encode(sha256(text.encode()).digest()).decode()
        environment.globals[name] = {"text": Markup(text), "digest": digest}
    return environment
