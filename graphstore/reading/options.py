"""What a user can say about how files are to be read."""

from typing import Literal

from pydantic import Field, field_validator

from graphstore.parameters import Parameters


class ReadOptions(Parameters):
    """How to read the files of one load."""

    column: dict[str, str] = Field(default_factory=dict)
    """The header that holds a field, as field=header. With no header, the field is not read."""
    encoding: str = "utf-8"
    """The encoding of text files, such as cp1252 or utf-16."""
    sheet: str | None = None
    """The sheet of a workbook, or the layer of a polygon file. The default is the first."""
    time_format: str | None = Field(default=None, pattern=r"^[^\x00]{1,100}$")
    """How times are written, in strptime codes such as '%d/%m/%Y %H:%M', or '%s' for Unix seconds."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark, for a file whose own numbers do not show it."""

    @field_validator("encoding")
    @classmethod
    def _is_a_text_encoding(cls, name: str) -> str:
        try:
            "a".encode(name)
        except LookupError:
            raise ValueError("no such encoding; common ones are utf-8, cp1252 and utf-16") from None
        return name
