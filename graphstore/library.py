"""The named queries in cypher/library.

A file opens with a comment whose first line is the summary, and which declares each parameter on a line such as
`// $top (int = 10): how many rows`.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from numbers import Real

from cypher import statement
from graphstore.errors import InputError, nearest_name

Value = str | int | float

_TYPES: dict[str, type[Value]] = {"str": str, "int": int, "float": float}
_DECLARATION = re.compile(r"^// \$(\w+) \((str|int|float)(?: = ([^,)]+))?(?:, up to (\d+))?\): (.+)$", re.MULTILINE)
_LARGEST = 2**31 - 1


@dataclass(frozen=True)
class Parameter:
    """A parameter of a query. Numbers run from 0 to `largest`."""

    type: type[Value]
    default: Value | None
    help: str
    largest: int = _LARGEST

    @property
    def required(self) -> bool:
        return self.default is None

    def convert(self, name: str, given: object) -> Value:
        if isinstance(given, str | Real) and not isinstance(given, bool):
            if self.type is str:
                return str(given)
            with suppress(ValueError):
                if 0 <= (number := float(str(given))) <= self.largest and self.type(number) == number:
                    return self.type(number)
        kind = {
            str: "text",
            int: f"a whole number from 0 to {self.largest}",
            float: f"a number from 0 to {self.largest}",
        }
        raise InputError(f"{name} = {given!r}: give {kind[self.type]}.")


@dataclass(frozen=True)
class Query:
    """A read-only statement that answers one question about a city."""

    name: str
    summary: str
    text: str
    parameters: dict[str, Parameter]

    @property
    def usage(self) -> str:
        """The parameters with their defaults, such as `city user top=10`."""
        return " ".join(name if p.required else f"{name}={p.default}" for name, p in self.parameters.items())

    def bind(self, given: Mapping[str, object]) -> dict[str, Value]:
        """A value of the declared type for every parameter, from what a user gave and the defaults."""
        for name in given:
            if name not in self.parameters:
                raise InputError(f"{self.name} has no parameter {name!r}. {nearest_name(name, self.parameters)}")
        for name, parameter in self.parameters.items():
            if parameter.required and name not in given:
                raise InputError(f"{self.name} needs {name}: {parameter.help}. Add --param {name}=VALUE.")
        return {name: p.convert(name, given.get(name, p.default)) for name, p in self.parameters.items()}


@cache
def library() -> dict[str, Query]:
    """Every query, by name."""
    entries = sorted(entry.name for entry in files("cypher").joinpath("library").iterdir())
    names = [entry.removesuffix(".cypher") for entry in entries if entry.endswith(".cypher")]
    return {name: _parse(name, statement(f"library/{name}")) for name in names}


def _parse(name: str, text: str) -> Query:
    parameters = {
        parameter: Parameter(_TYPES[kind], _TYPES[kind](default) if default else None, help, int(largest or _LARGEST))
        for parameter, kind, default, largest, help in _DECLARATION.findall(text)
    }
    return Query(name, text.partition("\n")[0].removeprefix("// "), text, parameters)
