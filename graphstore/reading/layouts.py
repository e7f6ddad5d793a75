"""The vendors' layouts. To read another, add an entry: places and patterns both take their headers from here."""

from dataclasses import dataclass

from graphstore.reading.headers import plain


@dataclass(frozen=True)
class Layout:
    """The headers that set one layout apart. Case, spaces and punctuation do not matter."""

    name: str
    key: str
    """The place's id. A file has the first layout whose key it holds."""
    parent: str | None = None
    """The id of the place that encloses it, and whose counts include its own."""
    visits: str = "raw_visit_counts"
    visitors: str = "raw_visitor_counts"
    homes: str = "visitor_home_cbgs"
    """A JSON object of visitors by home block group."""
    start: str = "date_range_start"
    end: str = "date_range_end"
    prescaled: bool = False
    """Whether counts are scaled to the population already."""


LAYOUTS = (
    Layout("SafeGraph 2021-22 or Advan", key="placekey", parent="parent_placekey"),
    Layout("SafeGraph 2020", key="safegraph_place_id", parent="parent_safegraph_place_id"),
    Layout("Advan Patterns Plus", key="id_store", visits="visit_counts", visitors="visitor_counts", prescaled=True),
    Layout(
        "Advan Patterns Plus",
        key="persistent_id_store",
        visits="visit_counts",
        visitors="visitor_counts",
        prescaled=True,
    ),
)


def spellings(part: str) -> tuple[str, ...]:
    """Every layout's header for one of its parts."""
    return tuple(dict.fromkeys(header for layout in LAYOUTS if (header := getattr(layout, part))))


def layout_with(**headers: str) -> Layout | None:
    """The first layout that has these headers for these parts."""
    wanted = {part: plain(header) for part, header in headers.items()}
    return next((one for one in LAYOUTS if {part: plain(getattr(one, part)) for part in wanted} == wanted), None)
