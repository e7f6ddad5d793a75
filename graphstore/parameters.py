"""Parameters are declared once, as fields of a model; commands, study files and run records derive from it."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, StringConstraints, ValidationError

from graphstore.errors import InputError, nearest_name

_as_many = BeforeValidator(lambda value: (value,) if isinstance(value, str | int | float) else value)

Names = Annotated[tuple[str, ...], _as_many]
"""One name or several: a repeatable option on the command line."""

Numbers = Annotated[tuple[int, ...], _as_many]
"""One whole number or several: a repeatable option on the command line."""

VARIANT = r"^[a-z0-9_]{1,40}$"
Variant = Annotated[str, StringConstraints(pattern=VARIANT)]
"""A name that becomes part of a property's name."""


class Parameters(BaseModel):
    """A frozen set of validated parameters. A field's docstring is its help text."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", use_attribute_docstrings=True, allow_inf_nan=False, defer_build=True
    )

    @classmethod
    def of(cls, **values: Any) -> Self:
        """Validate what a user gave, and report the first mistake as an `InputError`."""
        for name in values:
            if name not in cls.model_fields:
                raise InputError(f"There is no parameter {name!r}. {nearest_name(name, cls.model_fields)}")
        try:
            return cls(**values)
        except ValidationError as error:
            mistake = error.errors()[0]
            cause = mistake["msg"].removeprefix("Value error, ").rstrip(".")
            where = f"{mistake['loc'][0]} = {mistake['input']!r}: " if mistake["loc"] else ""
            raise InputError(f"{where}{cause}.") from None
