"""The one place where a file's headers become our fields."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from graphstore.errors import InputError, nearest_name
from graphstore.reading.options import ReadOptions

USER = ("user_id", "uid", "device_id", "person", "person_id")
TIME = ("timestamp", "datetime", "utc_time", "utc_timestamp", "tracked_at", "started_at", "start_time", "start")
LATITUDE = ("lat",)
LONGITUDE = ("lon", "lng", "long")
GEOMETRY = ("polygon", "polygon_wkt", "wkt", "geom", "the_geom")
AREA = ("geoid", "census_block_group", "cbg", "block_group", "geoid10", "geoid20")


@dataclass(frozen=True)
class Fields:
    """The fields of one kind of table."""

    names: Mapping[str, Sequence[str]]
    """Each field's other spellings, best first. Its own name comes before them unless it is listed among them."""
    required: Sequence[str | tuple[str, ...]]
    """A tuple is met by any one of its fields."""
    open_ended: bool = False
    """Whether `--column` may name a field of the user's own."""
    advice: str = ""
    """Added to the message for a missing field."""

    @cached_property
    def spellings(self) -> dict[str, list[str]]:
        """Every plain header of each field, best first."""
        return {
            field: [plain(name) for name in (others if field in others else (field, *others))]
            for field, others in self.names.items()
        }


def plain(header: str) -> str:
    """A header without its case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", header.casefold())


def match(headers: Sequence[str], fields: Fields, options: ReadOptions) -> dict[str, list[int]]:
    """The positions of the headers that could hold each field. A header that `--column` takes serves no other."""
    positions: dict[str, list[int]] = {}
    for position, header in enumerate(headers):
        positions.setdefault(plain(header), []).append(position)
    found = {field: positions[plain(header)] for field, header in options.column.items() if _names(header, positions)}
    taken = {plain(options.column[field]) for field in found}
    for field, spellings in fields.spellings.items():
        free = [name for name in spellings if name in positions and name not in taken]
        if free and field not in found and options.column.get(field) != "":
            found[field] = positions[free[0]]
            taken.add(free[0])
    return found


def _names(header: str, plain_headers: Collection[str]) -> bool:
    return bool(header) and plain(header) in plain_headers


def missing(found: Collection[str], fields: Fields) -> list[str]:
    """The required fields that are not among those found."""
    choices = [(needed,) if isinstance(needed, str) else needed for needed in fields.required]
    return [choice[0] for choice in choices if not any(field in found for field in choice)]


def assign(headers: Sequence[str], fields: Fields, options: ReadOptions, hint: str) -> dict[str, int]:
    """The position of each field that the headers hold. `hint` may explain why one is missing."""
    found = match(headers, fields, options)
    if absent := missing(found, fields):
        raise InputError(f"{_absence(absent[0], headers, fields, options)} {hint}".strip())
    for field, positions in found.items():
        exact = [position for position in positions if headers[position] == options.column.get(field)]
        found[field] = exact or positions
        if len(found[field]) > 1:
            twins = " and ".join(repr(headers[position]) for position in positions[:2])
            raise InputError(f"both {twins} could be the column for {field!r}. Rename or remove one.")
    return {field: positions[0] for field, positions in found.items()}


def _absence(field: str, headers: Sequence[str], fields: Fields, options: ReadOptions) -> str:
    if wanted := options.column.get(field):
        return f"it has no column {wanted!r} for {field!r}. {nearest_name(wanted, (h[:40] for h in headers))}"
    shown = ", ".join(repr(header[:40]) for header in headers[:12]) + (", …" if len(headers) > 12 else "")
    return f"it has no column for {field!r}, only {shown}. Name it with --column {field}=HEADER.{fields.advice}"


def check_fields(fields: Fields, options: ReadOptions) -> None:
    """Refuse a `--column` for a field that this kind of table does not have."""
    for field, header in options.column.items():
        if field not in fields.names and not fields.open_ended:
            raise InputError(f"--column {field}={header}: there is no such field. {nearest_name(field, fields.names)}")


def check_columns(options: ReadOptions, matched: Collection[str], headers: Collection[str] = ()) -> None:
    """Refuse a `--column` that matched in no file of the load."""
    for field, header in options.column.items():
        if header and field not in matched:
            mend = nearest_name(header, headers) if headers else "Check its spelling."
            raise InputError(f"--column {field}={header}: no file has that header. {mend}")
