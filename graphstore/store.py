"""A Neo4j database that holds cities."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import chain
from typing import TYPE_CHECKING, Any, Self

from cypher import statement
from graphstore import schema
from graphstore.connection import Connection, Row
from graphstore.errors import InputError, MissingDataError, nearest_name
from graphstore.parameters import Parameters
from graphstore.results.claims import keyed, read_claims, stale_steps
from graphstore.writing.journal import Journal, Step
from graphstore.writing.locks import Locks

if TYPE_CHECKING:
    import pandas as pd

    from graphstore.city import City
    from graphstore.results.records import RunRecord
    from graphstore.results.run import Run
    from graphstore.server.local import Address


def connect(
    uri: str | None = None, username: str | None = None, password: str | None = None, database: str | None = None
) -> "Store":
    """Open the server at `uri` or `NEO4J_URI`; without either, the local server, which starts if it must."""
    if uri := uri or os.environ.get("NEO4J_URI"):
        username = username or os.environ.get("NEO4J_USERNAME") or "neo4j"
        password = password or os.environ.get("NEO4J_PASSWORD")
        return Store(Connection(uri, username, password, database or os.environ.get("NEO4J_DATABASE") or None))
    from graphstore.server.local import LocalServer

    return Store(_local(LocalServer().start()))


def check_backup(address: "Address") -> None:
    """Refuse a backup, opened on a scratch server, that is not ours or that is of a newer format."""
    with closing(_local(address)) as connection:
        if schema.stored_format(connection) is None:
            raise InputError("This backup is not of an urbangraph database. The current database was not touched.")


def _local(address: "Address") -> Connection:
    return Connection(address.uri, address.username, address.password, "neo4j")


class Store:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.rows = connection.rows
        self._locks = Locks(connection)
        self.journal = Journal(connection, self._locks)
        self.under_way: list[Run] = []
        try:
            schema.prepare(connection)
        except BaseException:
            connection.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.connection.close()

    def city(self, name: str, timezone: str | None = None) -> "City":
        """The city of this name. It enters the graph with its first load."""
        from graphstore.city import City

        return City(self, name, timezone)

    def cities(self) -> list[str]:
        self.journal.recover(None, locked=False)
        return self._names()

    def _names(self) -> list[str]:
        return [row["name"] for row in self.rows(statement("store/cities"))]

    def require(self, city: str) -> None:
        """Refuse a city that has not been loaded."""
        self.journal.recover([city], locked=False)
        if city not in (cities := self._names()):
            raise MissingDataError(
                f"There is no city {city!r}; `urbangraph load` makes one. {nearest_name(city, cities)}"
            )

    def ask(self, query: str, parameters: dict[str, Any], *, write: bool = False) -> tuple[list[str], list[Row]]:
        """The columns and rows that a statement, or a query of the library, returns."""
        if query.replace("-", "_").isidentifier():
            from graphstore.library import library

            if query not in library():
                raise InputError(f"There is no query {query!r}. {nearest_name(query, library())}")
            query, parameters = library()[query].text, library()[query].bind(parameters)
            self.require(str(parameters["city"]))
        else:
            self.journal.recover(None, locked=False)
        return self.connection.ask(query, parameters, write=write)

    def query(self, query: str, /, *, write: bool = False, **parameters: Any) -> "pd.DataFrame":
        """Run Cypher, or a query of the library by its name. Read-only unless `write` is set."""
        import pandas as pd

        columns, rows = self.ask(query, parameters, write=write)
        return pd.DataFrame(rows, columns=columns)

    @contextmanager
    def locked(self, cities: Iterable[str]) -> Iterator[None]:
        """Keep other writers off these cities, after finishing or undoing what an interrupted one left."""
        with self._locks.holding(cities) as newly:
            if newly:
                self.journal.recover(newly, locked=True)
            yield

    def keep_locked(self, city: str) -> None:
        """Inside a `locked` block, hold this city's lock too until the block ends."""
        if city not in self._locks.held:
            with self.locked([city]):
                pass

    def drop(self, city: str) -> None:
        """Delete a city with everything that was loaded into it or found in it."""
        from graphstore.writing.clearing import clear_steps
        from graphstore.writing.steps import city_step

        with self.locked([city]):
            self.require(city)
            claims = read_claims(self.connection)
            steps = chain(
                [city_step(city, {})],
                clear_steps(self.connection, city, schema.CITY_LABELS),
                stale_steps(claims, [], [claim.run for claim in claims if claim.city == city]),
                [Step(statement("write/drop_city"), {"city": city})],
            )
            self.journal.commit(steps, [city], f"drop of {city}")

    @contextmanager
    def running(self, analysis: str, cities: Iterable["City"], parameters: Parameters) -> Iterator["Run"]:
        """Note what the block reads, and write back what it gives to the run, whole, if it ends normally."""
        from graphstore.results.run import Run

        run = Run(self, analysis, [city.name for city in cities], parameters)
        with self.locked(run.cities):
            for name in run.cities:
                self.require(name)
            self.under_way.append(run)
            try:
                yield run
            finally:
                self.under_way.pop()
            run.commit()

    def runs(self, city: str | None = None) -> list["RunRecord"]:
        """The runs whose results are in the graph, oldest first."""
        return self._records(city=city, id=None)

    def run(self, id: str) -> "RunRecord":
        """One run. A run under way, which may apply its model to another city, now depends on it."""
        for reader in self.under_way:
            reader.note_read(reader.cities[0], [keyed("Run", id)])
        if not (found := self._records(city=None, id=id)):
            raise MissingDataError(f"There is no run {id!r}. {nearest_name(id, [run.id for run in self.runs()])}")
        return found[0]

    def _records(self, city: str | None, id: str | None) -> list["RunRecord"]:
        from graphstore.results.records import RunRecord

        self.journal.recover([city] if city else None, locked=False)
        return [
            RunRecord.from_node(row["run"], row["keys"]) for row in self.rows(statement("runs/read"), city=city, id=id)
        ]
