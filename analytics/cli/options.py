"""Command-line options derived from a model of parameters."""

import inspect
from collections.abc import Callable, Iterator
from functools import wraps
from typing import Annotated, Any, Literal, get_args, get_origin

import typer
from pydantic.fields import FieldInfo

from graphstore.errors import InputError
from graphstore.parameters import Parameters

Command = Callable[..., None]
CityName = Annotated[str, typer.Option("--city", metavar="NAME", help="The city's name in the graph.")]
Timezone = Annotated[str | None, typer.Option(metavar="ZONE", help="The city's time zone, such as America/New_York.")]
Paths = Annotated[list[str], typer.Argument(metavar="PATH...", help="Files, folders or globs.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]


def with_options(model: type[Parameters]) -> Callable[[Command], Command]:
    """Give a command an option for each field. Its `given` argument gets those that the user set, validated."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**arguments: Any) -> None:
            typed = {name: arguments.pop(name) for name in model.model_fields}
            given = {
                name: _value(name, model.model_fields[name], v) for name, v in typed.items() if v not in (None, [])
            }
            checked = model.of(**given)
            command(**arguments, given={name: getattr(checked, name) for name in given})

        own = [parameter for name, parameter in inspect.signature(command).parameters.items() if name != "given"]
        parameters = [*own, *(_option(name, field) for name, field in model.model_fields.items())]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


def assignments(option: str, texts: list[str]) -> dict[str, str]:
    """`name=value` options as a mapping; a name alone has an empty value."""
    found: dict[str, str] = {}
    for name, _, value in (text.partition("=") for text in texts):
        if found.setdefault(name.strip(), value) != value:
            raise InputError(f"--{option} gives {name!r} two different values.")
    return found


def _parts(annotation: Any) -> Iterator[Any]:
    """Every type and literal value that an annotation is made of."""
    yield get_origin(annotation) or annotation
    for argument in get_args(annotation)[: 1 if get_origin(annotation) is Annotated else None]:
        yield from _parts(argument)


def _value(name: str, field: FieldInfo, typed: Any) -> Any:
    return assignments(name, typed) if dict in _parts(field.annotation) else typed


def _option(name: str, field: FieldInfo) -> inspect.Parameter:
    parts, default = list(_parts(field.annotation)), field.get_default(call_default_factory=True)
    repeats = tuple in parts or dict in parts
    if Literal in parts:
        metavar = "|".join(part for part in parts if isinstance(part, str))
    else:
        metavar = "NAME=VALUE" if dict in parts else "N" if int in parts or float in parts else "TEXT"
    shown = ", ".join(map(str, default)) if repeats and default else "" if default in (None, (), {}) else str(default)
    notes = [
        field.description or "",
        "Repeatable." * repeats,
        f"Default: {shown}." * (bool(shown) and bool not in parts),
    ]
    flag = "--" + name.replace("_", "-")
    option = typer.Option(
        f"{flag}/--no-{flag[2:]}" if default is True else flag,
        help=" ".join(filter(None, notes)),
        metavar=None if bool in parts else metavar,
        show_default=False,
    )
    kind = bool | None if bool in parts else list[str] | None if repeats else str | None
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind, option])


def confirm(question: str, yes: bool) -> None:
    if not yes:
        try:
            agreed = typer.confirm(question, err=True)
        except typer.Abort:
            agreed = False
        if not agreed:
            raise InputError("Nothing was changed. Answer y, or give --yes.")
