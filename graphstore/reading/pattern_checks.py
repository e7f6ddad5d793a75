"""What must hold over all the rows of a load of patterns, which are in DuckDB's table `records`."""

import pandas as pd

from graphstore.errors import InputError
from graphstore.ledger import Ledger
from graphstore.reading import geoids
from graphstore.reading.home_codes import SAME_COUNTY
from graphstore.reading.tables import Connection

CENSORED_AS = 4
"""Vendors leave out a single visitor, and write 2 to 4 as 4."""
MIN_JOINED = 0.1
MIXED_SCALES = (
    "Patterns Plus is scaled to the population and other layouts are not, so the two cannot be added. "
    "Load them as two cities."
)


def drop_repeats(connection: Connection, ledger: Ledger) -> None:
    """Keep one of the rows about the same place and period, and refuse them if they differ."""
    connection.execute("""
        CREATE TABLE repeats AS SELECT id, period, origin, min(rowid) AS kept
        FROM records GROUP BY id, period, origin HAVING count(*) > 1""")
    content = "[ratio, list_sum([hash(entry) FOR entry IN list_zip(homes, counts)]) % 1000000000000]"
    differing = connection.execute(f"""
        SELECT id, period, origin, min(file), max(file) FROM records JOIN repeats USING (id, period, origin)
        GROUP BY ALL HAVING count(DISTINCT {content}) > 1 ORDER BY ALL LIMIT 1""").fetchall()
    for place, period, origin, *files in differing:
        what = f"the place {place!r}" + f" from {origin}" * bool(origin) + f" in {period}" * bool(period)
        raise InputError(
            f"{' and '.join(dict.fromkeys(ledger.files[file] for file in files))}: two rows give different visits to "
            f"{what}. Keep one release of the data, or tell the rows apart with a column `period`."
        )
    [(repeated,)] = connection.execute("""
        DELETE FROM records USING repeats
        WHERE records.id = repeats.id AND records.period = repeats.period AND records.origin = repeats.origin
          AND records.rowid != kept""").fetchall()
    ledger.drop("repeated", repeated)


def account(connection: Connection, ledger: Ledger, block_groups: pd.Index, censored: bool) -> None:
    """Put the join and the censoring into the ledger, and refuse a join that mostly fails."""
    [(entries, outside, idle, from_json, fours)] = connection.execute(f"""
        SELECT sum(len(homes)), sum(len([1 FOR home IN homes IF home < 0])), count(*) FILTER (list_max(homes) < 0),
               sum(len(homes)) FILTER (origin = ''),
               sum(len([1 FOR visitors IN counts IF visitors = {CENSORED_AS}])) FILTER (origin = '')
        FROM records""").fetchall()
    if outside > entries / 2:
        _check_join(connection, block_groups, entries - outside, entries)
    ledger.drop("all visitors live outside the city", idle)
    ledger.count("home areas outside the city, left out of their rows", outside)
    ledger.joined["home areas that are block groups of the city"] = (entries - outside) / entries
    if censored and from_json:
        ledger.joined[f"censored counts, where {CENSORED_AS} stands for 2 to 4 visitors"] = fours / from_json


def _check_join(connection: Connection, block_groups: pd.Index, joined: int, entries: int) -> None:
    """Visitors come from all over, so a low share is a fault only if most of the city is not reached either."""
    [(reached, nearby, example)] = connection.execute(f"""
        SELECT count(DISTINCT home) FILTER (home >= 0), count(*) FILTER (home = {SAME_COUNTY}), arg_min(example, first)
        FROM (SELECT unnest(homes) AS home, homes[1] AS first, example FROM records)""").fetchall()
    if reached < len(block_groups) / 2 and (nearby > joined or joined < MIN_JOINED * entries):
        raise InputError(
            f"Only {joined / entries:.0%} of the visitors' home areas are block groups of the city "
            f"(the files have {example[:40]!r}, the city {block_groups[0]!r}). {geoids.VINTAGE}"
        )
