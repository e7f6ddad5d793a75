"""The errors a user can meet. Each carries one message that names the cause and the mend."""

from collections.abc import Iterable
from difflib import get_close_matches


class UrbanGraphError(Exception):
    """Any failure that is not a bug in urbangraph."""


class InputError(UrbanGraphError, ValueError):
    """A file, table or parameter cannot be used."""


class MissingDataError(UrbanGraphError):
    """The graph lacks something that an analysis or an export needs."""


class ServerError(UrbanGraphError):
    """Neo4j cannot be started, reached or used."""


class DeadlockError(ServerError):
    """Neo4j has rolled a transaction back, because it and another were waiting for each other."""


def nearest_name(name: str, valid: Iterable[str]) -> str:
    """A sentence that leads from a mistyped name to a valid one."""
    names = sorted(valid)
    if close := get_close_matches(name, names, n=1):
        return f"Did you mean {close[0]!r}?"
    if not names:
        return "There are none yet."
    return f"Choose from: {', '.join(names[:20])}{', …' if len(names) > 20 else ''}."
