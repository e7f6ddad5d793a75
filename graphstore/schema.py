"""The labels that are ours, their constraints, and the format version."""

import re
from typing import TYPE_CHECKING

from cypher import statement
from graphstore.errors import ServerError

if TYPE_CHECKING:
    from graphstore.connection import Connection

FORMAT = 1
OLDEST_SERVER = (5, 26)

DATA_LABELS = ("User", "CBG", "Location", "Tract", "Category", "Feature")
RESULT_LABELS = ("Community", "Behavior", "Effect", "Category", "Feature")
CITY_LABELS = tuple(dict.fromkeys((*DATA_LABELS, *RESULT_LABELS, "Load")))
KEYS = dict.fromkeys((*CITY_LABELS, "POI"), ("city", "id")) | {
    "Schema": ("application",),
    "City": ("name",),
    "Run": ("id",),
    "CityLock": ("name",),
    "Journal": ("id",),
    "JournalStep": ("journal", "number"),
}

AREA_LABELS = {"block_group": "CBG", "tract": "Tract"}
OWN_PROPERTIES = (
    *("city", "id", "point", "latitude", "longitude", "geometry", "derived", "tract", "panel_periods", "panel_devices"),
    *("name", "category", "parent_category", "naics", "parent", "private", "given_home"),
    *("level", "analysis", "key", "run"),
)
"""Properties that neither a column of an area table nor a result may take."""
RESULT_PREFIXES = ("embedding_", "community_", "affinity_", "lifestyle")


def columns_property(label: str) -> str:
    """The property of a City that lists the numeric columns loaded on its areas of this label."""
    return f"{label.lower()}_columns"


def prepare(connection: "Connection") -> None:
    """Check that the database is ours or free to become so, and set it up."""
    if stored_format(connection) is None:
        _set_up(connection)


def stored_format(connection: "Connection") -> int | None:
    """The database's format, or None if we have not set it up. Refuses a server or a format that we cannot use."""
    (found,) = connection.rows(statement("schema/version"))
    if tuple(map(int, re.findall(r"\d+", found["server"])[:2])) < OLDEST_SERVER and "aura" not in found["server"]:
        raise ServerError(
            f"The server is Neo4j {found['server']}, and urbangraph needs {OLDEST_SERVER[0]}.{OLDEST_SERVER[1]} or "
            "later. Upgrade it, or unset NEO4J_URI to use the local server."
        )
    if (found["format"] or FORMAT) > FORMAT:
        raise ServerError(
            f"This database has format {found['format']}, and this urbangraph reads format {FORMAT}. "
            "Upgrade urbangraph; the database was not touched."
        )
    return found["format"]


def _set_up(connection: "Connection") -> None:
    if taken := connection.rows(statement("schema/labels_in_use", labels=tuple(KEYS))):
        raise ServerError(
            f"This database already has nodes labelled {', '.join(row['label'] for row in taken)} that urbangraph "
            "did not write. Use another server or NEO4J_DATABASE; nothing was changed."
        )
    connection.patiently([(statement("schema/unique", label=label, key=key), {}) for label, key in KEYS.items()])
    connection.patiently([(statement("schema/mark"), {"format": FORMAT})])
