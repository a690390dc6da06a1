"""Arrays and data frames to columns, and columns back to data frames."""

import functools
import importlib.util
import sys
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ._types import Columns, Data, InputColumn

LARGEST_EXACT = 2**53
Table: TypeAlias = "list[tuple[str, pd.Series[Any]]]"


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
        doubles = np.require(values.to_numpy(dtype=np.float64, na_value=np.nan), requirements=["C", "A"])
        return str(name), doubles, [], False
    codes, levels = pd.factorize(values.map(label, na_action="ignore") if values.dtype == object else values)
    # The code of a missing value is -1.
    labels = np.array([*map(label, levels), None], dtype=object)
    if isinstance(values.dtype, pd.CategoricalDtype):
        return str(name), labels[codes].tolist(), [*map(label, values.dtype.categories)], bool(values.dtype.ordered)
    return str(name), labels[codes].tolist(), [], False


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


def from_other_library(data: Data) -> Data | None:
    """A table that is lazy, or is neither pandas' nor Polars', as one of those."""
    offers = functools.partial(hasattr, type(data))
    polars = sys.modules.get("polars")
    if polars and isinstance(data, polars.LazyFrame):
        return data.collect()
    if offers("__dask_graph__"):
        return data.compute()
    if offers("__arrow_c_stream__") or offers("__arrow_c_array__"):
        if importlib.util.find_spec("pyarrow"):
            import pyarrow

            arrow = pyarrow.chunked_array(data) if offers("__arrow_c_stream__") else pyarrow.array(data)
            if pyarrow.types.is_struct(arrow.type):
                # A stream can be read only once. A table's own metadata hold the index that pandas gave it.
                is_own = isinstance(data, pyarrow.Table | pyarrow.RecordBatch)
                arrow = data if is_own else pyarrow.Table.from_struct_array(arrow)
            return arrow.to_pandas(integer_object_nulls=True)
        if not offers("to_pandas"):
            raise TypeError(f"reading this {type(data).__name__} needs pyarrow; install it, or give a pandas frame")
    if offers("to_pandas"):
        return data.to_pandas()
    return pd.api.interchange.from_dataframe(data) if offers("__dataframe__") else None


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
    if (converted := from_other_library(data)) is not None:
        return as_frame(converted)
    if isinstance(data, list) and data and all(isinstance(row, Mapping) for row in data):
        return pd.DataFrame(data)
    # NumPy would take such a table, and drop its names.
    if any(hasattr(data, name) for name in ("columns", "column_names", "schema")):
        raise TypeError(f"this {type(data).__name__} offers no way to read its columns; make it a pandas frame first")
    array = data if np.ma.isMaskedArray(data) else np.asarray(data)
    if array.dtype.names:
        return pd.DataFrame({name: from_array(array[name]) for name in array.dtype.names})
    if array.ndim == 1:
        return from_array(array).to_frame("value")
    if array.ndim == 2:
        return pd.DataFrame({f"item{at + 1}": from_array(array[:, at]) for at in range(array.shape[1])})
    raise TypeError(f"this {type(data).__name__} is neither a table nor an array of 1 or 2 dimensions")


def with_row_names(table: pd.DataFrame, id: object = None) -> Table:
    """The columns by name. An index that is more than a count of the rows holds the row names."""
    index, row_names = table.index, []
    if isinstance(index, pd.MultiIndex) or (isinstance(id, str) and index.name == id and id not in table.columns):
        table = table.reset_index()
    elif not index.equals(pd.RangeIndex(len(index))) and index.is_unique:
        row_names = [("", index.to_series())]
    return row_names + [(str(name), values) for name, values in table.items()]


def identifiers(data: Table, source: tuple[int, list[int]], units: Columns) -> "pd.Series[Any]":
    """The values that the identifiers had in the user's column, indexed by Rust's."""
    name, values = data[source[0]]
    keys = pd.Index(frame([column for column in units if column[0] == "id"])["id"])
    own: pd.Series[Any] = values.iloc[source[1]].set_axis(keys).rename(name)[~keys.duplicated()]
    return own


def with_identifiers(table: pd.DataFrame, ids: "pd.Series[Any] | None") -> pd.DataFrame:
    if ids is not None and list(table.columns).count("id") == 1:
        places = ids.index.get_indexer(pd.Index(table["id"]))
        if (places >= 0).all():
            table["id"] = ids.iloc[places].set_axis(table.index)
    return table
