"""`urbangraph db`: the local server."""

import os
from pathlib import Path
from typing import Annotated

import typer

import graphstore
from analytics.cli.options import Yes, confirm
from graphstore.errors import InputError
from graphstore.progress import say
from graphstore.server.local import LocalServer

app = typer.Typer(help="Run the local Neo4j server.", no_args_is_help=True)


def _server() -> LocalServer:
    if os.environ.get("NEO4J_URI"):
        raise InputError("NEO4J_URI selects another server, and `db` manages only the local one. Unset it first.")
    return LocalServer()


@app.command()
def start() -> None:
    """Start the server. Any command that needs it does so too."""
    _server()
    graphstore.connect().close()
    status()


@app.command()
def stop() -> None:
    """Stop the server. Its data stays."""
    print("Neo4j has stopped." if _server().stop() else "Neo4j is not running.")


@app.command()
def status() -> None:
    """Say whether the server runs, and how to reach it."""
    if (found := _server().status()) is None:
        print("Neo4j is not running.")
        return
    print(f"Neo4j is running (process {found.pid}).")
    print(f"  Bolt:     {found.address.uri}\n  Browser:  {found.address.browser_url}\n  Data:     {found.folder}")
    print(f"  User:     {found.address.username}\n  Password: in {found.password_file}")


@app.command()
def browser() -> None:
    """Open Neo4j Browser with urbangraph's colours and guide."""
    import webbrowser

    start()
    webbrowser.open(_server().start().browser_url)


@app.command()
def backup(file: Annotated[Path, typer.Argument(help="A new file, which only you can read.")]) -> None:
    """Write the whole database to one file. The server stops for a moment."""
    server = _server()
    with graphstore.connect() as store, store.locked(store.cities()):
        say("No write is under way. Backing up…")
    server.backup(file)
    print(f"Backed up to {file}.")


@app.command()
def restore(file: Annotated[Path, typer.Argument(help="A file from `db backup`.")], yes: Yes = False) -> None:
    """Replace the whole database with a backup, once the backup has proved readable."""
    from graphstore.store import check_backup

    server = _server()
    confirm(f"Replace every city in the local database with {file}?", yes)
    server.restore(file, check_backup)
    print(f"Restored {file}.")
