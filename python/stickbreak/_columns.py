"""Columns given by position or as values, turned into names."""

import re
from collections.abc import Iterable
from numbers import Integral
from typing import Any

import pandas as pd

from ._frames import Table, as_frame, with_row_names
from ._types import Roles

ITEM_COLUMN = re.compile(r"(item|question|variable)[ ._]?(id|name)?", re.IGNORECASE)


def is_position(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def are_columns(names: Iterable[object], frame: pd.DataFrame) -> bool:
    return all(isinstance(name, str) and name in frame.columns for name in names)


def name_at(position: Any, option: str, frame: pd.DataFrame) -> str:
    if not -frame.shape[1] <= position < frame.shape[1]:
        raise ValueError(f"{option}= is wrong: positions run from 0 to {frame.shape[1] - 1}")
    return str(frame.columns[position])


def values_for(values: Any, option: str, data: Any, frame: pd.DataFrame) -> "pd.Series[Any]":
    given = as_frame(values)
    if given.shape != (len(frame), 1):
        raise ValueError(f"{option}= is wrong: it has {given.size} values, and the data have {len(frame)} rows")
    series = given.iloc[:, 0]
    is_indexed = isinstance(values, pd.Series) and isinstance(data, pd.DataFrame | pd.Series)
    if not is_indexed or series.index.equals(frame.index):
        return series
    if not series.index.is_unique or not frame.index.isin(series.index).all():
        raise ValueError(f"{option}= has another index than the data; to match by position, give its .to_numpy()")
    return series.reindex(frame.index)


def many_names(value: Any, option: str, frame: pd.DataFrame, is_long: bool) -> Any:
    if isinstance(value, slice):
        is_by_name = isinstance(value.start, str) or isinstance(value.stop, str)
        return [str(name) for name in (frame.loc[:, value] if is_by_name else frame.iloc[:, value]).columns]
    values = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    # Numbers may be the items' own names.
    are_names = is_long or {*map(str, values)} <= {*map(str, frame.columns)}
    return values if are_names or not all(map(is_position, values)) else [name_at(at, option, frame) for at in values]


def data_table(options: dict[str, Any], roles: Roles) -> Table:
    """The data, with any columns that were given as values. Every option that points at columns is left naming them."""
    data = options["data"]
    frame = as_frame(data)
    is_values = all(options.get(name) is None for name in ("se", "vi", "trials", "exposure"))
    if (
        "estimate" in options
        and frame.shape[1] == 1
        and options["estimate"] is None
        and options["events"] is None
        and not is_values
    ):
        is_counts = options["trials"] is not None or options["exposure"] is not None
        options["events" if is_counts else "estimate"] = str(frame.columns[0])
    table = with_row_names(frame, options.get("id"))
    for option in roles.get("column", []):
        value = options[option]
        if is_position(value):
            options[option] = str(value) if value in frame.columns else name_at(value, option, frame)
        elif option == "id" and isinstance(value, list | tuple) and are_columns(value, frame):
            options[option] = ",".join(map(str, value))
        elif isinstance(value, Iterable) and not isinstance(value, str):
            name = option
            while any(name == taken.lower() for taken, _ in table):
                name += "_"
            table.append((name, values_for(value, option, data, frame)))
            options[option] = name
    is_long = options.get("item_column") is not None or any(ITEM_COLUMN.fullmatch(name) for name, _ in table)
    for option in roles.get("columns", []):
        if options[option] is not None:
            options[option] = many_names(options[option], option, frame, is_long)
    return table
