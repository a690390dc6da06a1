"""Arrays and data frames to columns, and columns back to data frames."""

import sys
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ._types import Columns, Data, InputColumn

LARGEST_EXACT = 2**53


def frame(columns: Columns) -> pd.DataFrame:
    # By position, since units' names head the columns of some tables, and may repeat.
    values = [raw if kind == "str" else np.frombuffer(raw, kind) for _, kind, raw in columns]
    return pd.DataFrame(dict(enumerate(values))).set_axis([name for name, _, _ in columns], axis="columns")


def label(value: object) -> str:
    """A value as it would stand in a file."""
    return str(int(value)) if isinstance(value, float | np.floating) and value.is_integer() else str(value)


def column(name: object, values: "pd.Series[Any]") -> InputColumn:
    kind = values.dtype.kind
    if kind == "c":
        raise TypeError(f"column {name} holds complex numbers")
    # Long identifiers would merge as doubles.
    is_too_long = kind in "iu" and values.count() > 0 and max(int(values.max()), -int(values.min())) > LARGEST_EXACT
    if kind in "biuf" and not is_too_long:
        return str(name), np.require(values.to_numpy(dtype=np.float64, na_value=np.nan), requirements=["C", "A"]), []
    is_ordered = isinstance(values.dtype, pd.CategoricalDtype) and values.dtype.ordered
    codes, levels = pd.factorize(values.map(label, na_action="ignore") if values.dtype == object else values)
    # The code of a missing value is -1.
    labels = np.array([*map(label, levels), None], dtype=object)
    return str(name), labels[codes].tolist(), [label(level) for level in values.cat.categories] if is_ordered else []


def from_polars(series: Any) -> "pd.Series[Any]":
    polars = sys.modules["polars"]
    if series.dtype == polars.Enum:
        return pd.Series(pd.Categorical(series.to_list(), series.dtype.categories.to_list(), ordered=True))
    if series.dtype.is_float() or (series.dtype.is_integer() and not series.null_count()):
        return pd.Series(series.to_numpy())
    return pd.Series(series.to_list(), dtype=object)


def from_array(values: Any) -> "pd.Series[Any]":
    native = np.ma.getdata(values).astype(str if values.dtype.kind == "S" else values.dtype.newbyteorder("="))
    series = pd.Series(native)
    return series.astype(object).mask(np.ma.getmaskarray(values)) if np.ma.is_masked(values) else series


def as_frame(data: Data) -> pd.DataFrame:
    if isinstance(data, pd.DataFrame):
        return data
    if isinstance(data, pd.Series):
        return data.to_frame("value" if data.name is None else data.name)
    if isinstance(data, Mapping):
        return pd.DataFrame(dict(data))
    polars = sys.modules.get("polars")
    if polars and isinstance(data, polars.DataFrame):
        return pd.DataFrame({series.name: from_polars(series) for series in data})
    if polars and isinstance(data, polars.Series):
        return from_polars(data).to_frame(data.name or "value")
    array = data if np.ma.isMaskedArray(data) else np.asarray(data)
    if array.dtype.names:
        return pd.DataFrame({name: from_array(array[name]) for name in array.dtype.names})
    if array.ndim == 1:
        return from_array(array).to_frame("value")
    if array.ndim == 2:
        return pd.DataFrame({f"item{at + 1}": from_array(array[:, at]) for at in range(array.shape[1])})
    raise TypeError(f"this {type(data).__name__} is neither a table nor an array of 1 or 2 dimensions")


def columns(data: Data, id: str | None) -> Iterator[InputColumn]:
    """The columns of any table. An index that is more than a count of the rows holds the row names."""
    table = as_frame(data)
    index = table.index
    if isinstance(index, pd.MultiIndex) or (id is not None and index.name == id and id not in table.columns):
        table = table.reset_index()
    elif not index.equals(pd.RangeIndex(len(index))) and index.is_unique:
        yield column("", index.to_series())
    for name, values in table.items():
        yield column(name, values)
