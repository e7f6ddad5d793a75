"""Every Cypher statement, as a file in this package."""

import re
from functools import cache
from importlib.resources import files

_IDENTIFIER = re.compile(r"[A-Za-z][A-Za-z0-9_]*")


@cache
def statement(name: str, /, **identifiers: str | tuple[str, ...]) -> str:
    """The text of `name`.cypher, with labels, types and property names filled into its template.

    Cypher cannot plan an index seek on a label that is a parameter, hence the template. It takes plain
    identifiers only: whatever a user wrote travels as a parameter.
    """
    text = files(__name__).joinpath(f"{name}.cypher").read_text(encoding="utf-8")
    if not identifiers:
        return text
    for value in identifiers.values():
        for word in (value,) if isinstance(value, str) else value:
            if not _IDENTIFIER.fullmatch(word):
                raise ValueError(f"{word!r} is not a plain identifier")
    from jinja2 import StrictUndefined, Template

    return Template(text, undefined=StrictUndefined).render(identifiers)
