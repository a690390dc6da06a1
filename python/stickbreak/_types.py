"""The shapes of arguments, and of what passes to and from the compiled module."""

from collections.abc import Iterable, Sequence
from os import PathLike
from typing import Any, Literal, TypeAlias, TypedDict

Path: TypeAlias = str | PathLike[str]
Data: TypeAlias = Any
"""A pandas or Polars frame or series, an array, a dictionary of columns, or the path of a file."""
Names: TypeAlias = str | Iterable[str]
Codes: TypeAlias = str | float | Iterable[str | float]
Numbers: TypeAlias = Sequence[float]
AlphaPrior: TypeAlias = Numbers | str
Confidence: TypeAlias = Literal["low", "medium", "high"]
Weight: TypeAlias = Literal["largest", "first"]
ItemModel: TypeAlias = Literal["rasch", "2pl", "3pl", "pcm", "gpcm", "grm"]
Mark: TypeAlias = Literal["point", "comma"]

InputColumn: TypeAlias = tuple[str, Any, list[str]]
"""A name; doubles in an array, or a list of text and None; and the levels, if they are ordered."""
Columns: TypeAlias = list[tuple[str, str, Any]]
"""Each column's name, its NumPy type or "str", and its bytes or list."""


class Reply(TypedDict):
    text: str
    fields: str
    tables: dict[str, Columns]
    notes: list[str]
    run: bytes | None
    html: str | None
    figures: list[tuple[str, Columns]]
