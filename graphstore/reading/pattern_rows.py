"""SQL that turns a row of patterns, in any layout, into a place, a period, and lists of homes and their counts."""

from graphstore.errors import InputError
from graphstore.reading import geoids, layouts, periods, places, values
from graphstore.reading.headers import AREA, Fields
from graphstore.reading.options import ReadOptions
from graphstore.reading.tables import Table

MAX_VISITS = 1e12

FIELDS = Fields(
    names={
        "poi": (*places.KEYS, "id"),
        "homes": layouts.spellings("homes"),
        "cbg": ("home_cbg", "visitor_cbg", *AREA),
        "visits": (*layouts.spellings("visits"), "visits"),
        "visitors": layouts.spellings("visitors"),
        **periods.NAMES,
        **places.DESCRIPTION,
    },
    required=["poi", ("cbg", "homes"), "visits"],
    advice=(
        f" The layouts that are known are those of {', '.join(dict.fromkeys(one.name for one in layouts.LAYOUTS))}, "
        "and a plain table of cbg, poi, visits."
    ),
)
_BROKEN = (
    'is not a JSON object of visitor counts, such as {"360610001001":4}. Restore the cell from the vendor\'s file.'
)


def is_prescaled(table: Table) -> bool:
    """Whether the vendor has scaled the counts to the population."""
    visits = table.header("visits")
    layout = layouts.layout_with(key=table.header("poi"), visits=visits) or layouts.layout_with(visits=visits)
    return bool(layout and layout.prescaled)


def select(table: Table, options: ReadOptions) -> str:
    """A query for `id`, `period`, `origin` (of a plain row), `keys`, `counts`, `ratio` and the place's description."""
    visits = values.number(table, "visits", 0, MAX_VISITS)
    shared = {"id": values.identifier(table, "poi"), "period": periods.expression(table, "poi", options)}
    shared |= places.describe(table, "poi")
    columns = ", ".join(f"{expression} AS {name}" for name, expression in shared.items())
    if "homes" in table:
        return _from_json(table, columns, visits)
    origin = f"regexp_replace({values.identifier(table, 'cbg')}, '{geoids.SUMMARY_LEVEL}', '')"
    # `origin` tells repeats, so an id must not differ from itself by a lost zero.
    return f"""
        SELECT * EXCLUDE (visits) REPLACE (regexp_replace(origin, '^[0-9]{{11}}$', '0\\0') AS origin),
               CASE WHEN origin IS NOT NULL THEN [origin] END AS keys,
               CASE WHEN origin IS NOT NULL THEN [visits] END AS counts,
               CASE WHEN visits > 0 THEN 1.0::DOUBLE END AS ratio
        FROM (SELECT {columns}, {origin} AS origin, {visits} AS visits FROM {table.view})"""


def _from_json(table: Table, columns: str, visits: str) -> str:
    if "visitors" not in table:
        raise InputError(
            f"{table.name}: {table.header('homes')} counts visitors, and without the place's visitors they cannot be "
            "scaled to visits. Keep the vendor's column raw_visitor_counts, or name it with --column visitors=HEADER."
        )
    ratio = f"nullif({visits}, 0) / nullif({values.number(table, 'visitors', 0, MAX_VISITS)}, 0)"
    cell = _json_text(table)
    keys, counts = f"try(json_keys({cell}))", f"try(json_extract_string({cell}, '$.*')::DOUBLE[])"
    refusal = table.failure("homes", f"{cell} IS NOT NULL AND NOT ({_is_sound(cell, keys, counts)})", _BROKEN)
    return f"""
        SELECT * EXCLUDE (opening) REPLACE (
            CASE WHEN opening IS NULL OR {_is_sound("opening", "keys", "counts")} THEN keys ELSE {refusal} END AS keys
        )
        FROM (
            SELECT * EXCLUDE (cell), '' AS origin, left(cell, 1) AS opening, try(json_keys(cell)) AS keys,
                   try(json_extract_string(cell, '$.*')::DOUBLE[]) AS counts
            FROM (SELECT {columns}, {ratio} AS ratio, {cell} AS cell FROM {table.view})
        )"""


def _json_text(table: Table) -> str:
    column = table.column("homes")
    if table.type("homes") == "map":
        return f"to_json({column})::VARCHAR"
    cell, trimmed = f"{column}::VARCHAR", values.trimmed(table, "homes")
    # Some of Dewey's files hold the object as a JSON string.
    unquoted = f"coalesce(CASE WHEN starts_with({trimmed}, '\"') THEN try({trimmed} ->> '$') END, {trimmed})"
    return (
        f"CASE WHEN starts_with({cell}, '{{') THEN {cell} WHEN NOT {values.blank(table, 'homes')} THEN {unquoted} END"
    )


def _is_sound(cell: str, keys: str, counts: str) -> str:
    in_range = f"len({counts}) = 0 OR (list_min({counts}) >= 0 AND list_max({counts}) <= {MAX_VISITS})"
    return f"(starts_with({cell}, '{{') AND list_count({counts}) = len({keys}) AND ({in_range})) IS TRUE"
