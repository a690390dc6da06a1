"""The shapes of arguments, and of what passes to and from the compiled module."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import Any, TypeAlias, TypedDict

Path: TypeAlias = str | PathLike[str]
Data: TypeAlias = Any
"""A data frame or series, an array, a dictionary of columns, or the path of a file."""
Paths: TypeAlias = Path | Iterable[Path]
Column: TypeAlias = str | int | Iterable[Any]
"""A column's name, its position or its values."""
Names: TypeAlias = str | int | slice | Iterable[str | int]
Terms: TypeAlias = str | Sequence[str]
Codes: TypeAlias = str | float | Iterable[str | float]
Numbers: TypeAlias = Sequence[float]
Notation: TypeAlias = str | float | Sequence[str | float]
AlphaPrior: TypeAlias = Numbers | str

Roles: TypeAlias = Mapping[str, Sequence[str]]
"""The arguments of a function that are a "column", several "columns", a "formula" or a "table"."""
InputColumn: TypeAlias = tuple[str, Any, list[str], bool]
"""A name; doubles in an array, or a list of text and None; a categorical's levels; and whether they are ordered."""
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
    id_source: tuple[int, list[int]] | None
    ids: Any
    """The user's own identifiers as a series, indexed by Rust's; or None."""
