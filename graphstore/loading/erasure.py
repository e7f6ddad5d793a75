"""The erasure of one person."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePath
from typing import TYPE_CHECKING

from graphstore.errors import MissingDataError
from graphstore.export.results import place_evidence
from graphstore.ledger import Ledger
from graphstore.loading.history import amending_steps
from graphstore.loading.revision import Revision
from graphstore.parameters import Parameters
from graphstore.writing.journal import Step

if TYPE_CHECKING:
    from graphstore.city import City

ERASED = "(erased)"


def erase_person(city: "City", user: str) -> Ledger:
    """The person goes with their visits, their part in flows, and each place that only they tell of."""
    revision = Revision(city, Ledger("erasure"), Parameters())
    if user not in revision.people.index:
        raise MissingDataError(f"{city.name} has no person with the id {user!r}.")
    theirs = revision.visits["tail"] == user
    only_theirs = set(revision.visits["head"][theirs]) - set(revision.visits["head"][~theirs].unique())
    locations = revision.locations
    public = locations["poi"] | place_evidence(city)["vendor"]
    revision.ledger.count("visits erased", revision.visits["count"][theirs].sum())
    revision.set_people(revision.people.drop(user))
    revision.set_locations(locations[public | ~locations.index.isin(only_theirs)])
    revision.visits = revision.visits[~theirs]
    revision.add(_unnaming_steps(city, user), "VISITED")
    return revision.commit()


def _unnaming_steps(city: "City", user: str) -> Iterator[Step]:
    """Pings may take a person's id from the name of their file or folder, which the Load has on record."""
    for load in city.loads():
        ledger = load["ledger"]
        if load["kind"] == "pings" and (theirs := {file for file in ledger.files if _names(PurePath(file), user)}):
            files = [ERASED if file in theirs else file for file in ledger.files]
            notes = [note for note in ledger.notes if not any(PurePath(file).name in note for file in theirs)]
            yield from amending_steps(city.name, load, replace(ledger, files=files, notes=notes))


def _names(file: PurePath, user: str) -> bool:
    return file.name.startswith(f"{user}.") or user in file.parent.parts[-2:]
