"""The commands, and the one place where an error becomes a message and an exit code."""

import atexit
import gc
import os
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import analytics
import graphstore
from analytics import catalog
from analytics.cli import db, load, query, share
from analytics.cli.options import CityName, Yes, confirm, with_options
from analytics.synthetic.parameters import SynthParameters
from analytics.text import printable
from graphstore.errors import UrbanGraphError

app = typer.Typer(
    help="Who reaches what, who shares places with whom, and how people live, in a city held in Neo4j.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.command()
def demo(seed: Annotated[int, typer.Option(min=0, help="Seed of the city.")] = 0) -> None:
    """Load a synthetic city, run the three studies, and show what was found beside what was planted."""
    from analytics.demo import run_demo

    with graphstore.connect() as store:
        print(run_demo(store, seed))


@app.command()
@with_options(SynthParameters)
def synth(folder: Annotated[Path, typer.Argument(metavar="DIR")], *, given: dict[str, Any]) -> None:
    """Write a synthetic city as vendor-format files, with its planted truth."""
    print(*analytics.write_city(folder, **given), sep="\n")


app.add_typer(db.app, name="db")
app.add_typer(load.app, name="load")
app.command()(load.stays)
app.command()(load.sensitivity)


def _add(name: str, analysis: catalog.Analysis) -> None:
    several = " Repeatable." * analysis.pools_cities

    @app.command(name, help=analysis.summary)
    @with_options(analysis.parameters)
    def analyse(
        city: Annotated[list[str], typer.Option(metavar="NAME", help=f"The city's name in the graph.{several}")],
        *,
        given: dict[str, Any],
    ) -> None:
        with graphstore.connect() as store:
            print(printable(str(analysis.run([store.city(name) for name in city], given))))


for _name, _analysis in catalog.ANALYSES.items():
    _add(_name, _analysis)

app.command()(query.query)
app.command()(share.report)
app.command()(share.export)


@app.command()
def run(file: Annotated[Path, typer.Argument(metavar="STUDY.toml")]) -> None:
    """Do the loads, analyses and reports of a study file, skipping what is unchanged."""
    from analytics.studyfile.plan import read_plan
    from analytics.studyfile.run import run_plan

    tasks = read_plan(file)
    with graphstore.connect() as store:
        for said in run_plan(store, tasks):
            print(printable(said), flush=True)


@app.command()
def drop(city: CityName, yes: Yes = False) -> None:
    """Delete a city with all its data and results."""
    with graphstore.connect() as store:
        # The lock also clears away what a first load, cut short, has staged.
        with store.locked([city]):
            store.require(city)
        confirm(f"Delete {city} with all its data and results?", yes)
        store.drop(city)
    print(f"Dropped {city}.")


@app.command()
def erase(city: CityName, user: Annotated[str, typer.Option(metavar="ID")], yes: Yes = False) -> None:
    """Delete one person, and mark every result that they were part of as stale."""
    with graphstore.connect() as store:
        store.require(city)
        confirm(f"Delete {user} from {city}?", yes)
        print(f"Erased {store.city(city).erase(user).counts.get('visits erased', 0):,} visits and the person.")


def _skip_last_collection() -> None:
    # triton, which torch may import, reports as leaked whatever is not collected.
    if "triton" not in sys.modules:
        gc.freeze()


def main() -> None:
    # Searching the libraries' objects for cycles, while importing and again at exit, takes a third of a short command.
    gc.set_threshold(50_000)
    atexit.register(_skip_last_collection)
    try:
        app(prog_name="urbangraph")
    except (UrbanGraphError, OSError, MemoryError) as error:
        cause = "Out of memory. Use a smaller input or a larger machine." if isinstance(error, MemoryError) else error
        if os.environ.get("URBANGRAPH_TRACEBACK"):
            raise
        sys.exit(printable(f"Error: {cause}"))


if __name__ == "__main__":
    main()
