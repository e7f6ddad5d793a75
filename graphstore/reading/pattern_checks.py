"""What must hold over all the rows of a load of patterns, which are in DuckDB's table `records`."""

from graphstore.errors import InputError
from graphstore.ledger import Ledger
from graphstore.reading import geoids, records
from graphstore.reading.pattern_entries import CENSORED_AS, Entries
from graphstore.reading.tables import Connection

MIN_JOINED = 0.1
MIXED_SCALES = (
    "Patterns Plus is scaled to the population and other layouts are not, so the two cannot be added. "
    "Load them as two cities."
)


def drop_repeats(connection: Connection, ledger: Ledger) -> None:
    """Keep one of the rows about the same place and period, and refuse them if they differ."""
    [(repeated,)] = connection.execute("""
        CREATE TABLE repeats AS
        SELECT id, period, origin, min(rowid) AS kept, min(file) AS first_file, max(file) AS last_file,
               max(fingerprint) > min(fingerprint) * (1 + 1e-12) AS differ
        FROM records GROUP BY id, period, origin HAVING count(*) > 1""").fetchall()
    if not repeated:
        return
    differing = "SELECT id, period, origin, first_file, last_file FROM repeats WHERE differ ORDER BY ALL LIMIT 1"
    for place, period, origin, *files in connection.execute(differing).fetchall():
        what = f"the place {place!r}" + f" from {origin}" * bool(origin) + f" in {period}" * bool(period)
        raise InputError(
            f"{' and '.join(dict.fromkeys(ledger.files[file] for file in files))}: two rows give different visits to "
            f"{what}. Keep one release of the data, or tell the rows apart with a column `period`."
        )
    [(dropped,)] = connection.execute("""
        DELETE FROM records USING repeats
        WHERE records.id = repeats.id AND records.period = repeats.period AND records.origin = repeats.origin
          AND records.rowid != kept""").fetchall()
    ledger.drop("repeated", dropped)


def account(connection: Connection, ledger: Ledger, entries: Entries, censored: bool) -> None:
    """Put the join and the censoring into the ledger, and refuse a join that mostly fails."""
    [(given, outside, nearby, strange, idle, from_json, fours)] = connection.execute("""
        SELECT sum(entries), sum(outside), sum(nearby), count(*) FILTER (outside = entries),
               count(*) FILTER (outside < entries AND size = 0),
               sum(entries) FILTER (origin = ''), sum(fours) FILTER (origin = '')
        FROM records""").fetchall()
    joined = given - outside
    # Visitors come from all over, so a low share is a fault only if most of the city is not reached either.
    if joined < outside and entries.reached.mean() < 0.5 and (nearby > joined or joined < MIN_JOINED * given):
        raise InputError(
            f"Only {joined / given:.0%} of the visitors' home areas are block groups of the city "
            f"(the files have {entries.stranger[:40]!r}, the city {entries.block_groups[0]!r}). {geoids.VINTAGE}"
        )
    ledger.drop("all visitors live outside the city", strange)
    ledger.drop("no count of visits or visitors", idle)
    records.check_kept(ledger)
    ledger.count("home areas outside the city, left out of their rows", outside)
    ledger.joined["home areas that are block groups of the city"] = joined / given
    if censored and from_json:
        ledger.joined[f"censored counts, where {CENSORED_AS} stands for 2 to 4 visitors"] = fours / from_json
