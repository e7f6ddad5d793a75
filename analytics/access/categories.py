"""Groups of POIs, defined by category names and NAICS codes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from graphstore.errors import InputError, MissingDataError, nearest_name

MOST_VISITED = 4
CATEGORY_LEVELS = ("category", "parent_category")
NAICS_RANGE = re.compile(r"([0-9]{2,6})(?:-([0-9]{2,6}))?")


@dataclass(frozen=True)
class Group:
    """The POIs in one of these categories, at either level, or with a NAICS prefix in `naics` but not `excluded`."""

    name: str
    categories: tuple[str, ...] = ()
    naics: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()

    def holds(self, pois: pd.DataFrame) -> pd.Series:
        codes = pois["naics"].astype("str").fillna("").str
        return pois.filter(CATEGORY_LEVELS).isin(self.categories).any(axis=1) | (
            codes.startswith(self.naics) & ~codes.startswith(self.excluded)
        )


PAPER_GROUPS = (
    Group("Art and Recreation", naics=("71",), excluded=("713940",)),
    Group("Sports", naics=("713940",)),
    Group("Education", naics=("61",)),
    Group("Health", naics=("621", "622", "623")),
)


def choose_groups(definitions: Sequence[str], pois: pd.DataFrame) -> tuple[list[Group], list[str]]:
    """The groups that the user defines, or the default ones, with notes. `pois` has category, naics and visits."""
    visited = pois[pois["visits"] > 0]
    if definitions:
        known = {name for _, names in pois.filter(CATEGORY_LEVELS).items() for name in names.dropna().unique()}
        groups = [_parse(text, known) for text in definitions]
        if len({slug(group.name) for group in groups}) < len(groups):
            raise InputError("Two categories have the same name, apart from case and punctuation. Rename one.")
        require_visits(groups, visited)
        return groups, []
    found = [group for group in PAPER_GROUPS if group.holds(visited).any()]
    if found and visited["visits"][visited["naics"].notna()].sum() > visited["visits"].sum() / 2:
        return found, [f"No visited POI has a NAICS code of {g.name}." for g in PAPER_GROUPS if g not in found]
    names = visited.groupby("category")["visits"].sum().nlargest(MOST_VISITED).index
    return [Group(name, (name,)) for name in names], [
        f"The paper's categories need NAICS codes, so the most visited stand in: {', '.join(names) or 'none'}."
    ]


def require_visits(groups: Sequence[Group], visited: pd.DataFrame) -> None:
    for group in groups:
        if not group.holds(visited).any():
            members = ", ".join(group.categories + group.naics)
            raise MissingDataError(f"No visited POI belongs to {group.name!r} ({members}). Define it with --category.")


def slug(name: str) -> str:
    """A name as part of a property's name."""
    return re.sub(r"\W+", "_", name.casefold()).strip("_")


def _parse(text: str, known: set[str]) -> Group:
    if text in known:
        return Group(text, (text,))
    name, equals, members = (part.strip() for part in text.partition("="))
    if not slug(name) or (equals and not members):
        raise InputError(f"category = {text!r}: write NAME, or NAME=CATEGORY or NAICS,… as in Food=Bar,7225.")
    if not equals:
        if paper := [group for group in PAPER_GROUPS if slug(group.name) == slug(name)]:
            return paper[0]
        members = name
    parts = list(_split(members, known))
    codes = [code for part in parts if part not in known for code in _codes(part, known)]
    return Group(name, tuple(part for part in parts if part in known), tuple(codes))


def _split(members: str, known: set[str]) -> Iterator[str]:
    """Split at commas, except inside a category's name, as in "Museums, Historical Sites, and Similar Institutions"."""
    parts = members.split(",")
    while parts:
        length = next((n for n in range(len(parts), 1, -1) if ",".join(parts[:n]).strip() in known), 1)
        yield ",".join(parts[:length]).strip()
        parts = parts[length:]


def _codes(text: str, known: set[str]) -> list[str]:
    if found := NAICS_RANGE.fullmatch(text):
        first, last = found[1], found[2] or found[1]
        if len(first) == len(last) and first <= last:
            return [str(code) for code in range(int(first), int(last) + 1)]
    raise InputError(f"{text!r} is neither a category of this city nor a NAICS code. {nearest_name(text, known)}")
