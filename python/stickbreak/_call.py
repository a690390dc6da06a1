"""A function's arguments as a request to the compiled module.

NumPy and pandas are imported only when a table is converted, so that the `stickbreak` command starts quickly.
"""

import inspect
import json
import math
import os
import re
import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from . import _core
from ._types import InputColumn, Reply, Roles

if TYPE_CHECKING:
    from ._frames import Table


class StickbreakWarning(UserWarning):
    """There is a result, but also a reason for caution."""


def plain(value: Any) -> Any:
    """The value in the types of JSON."""
    if hasattr(value, "_as_option"):
        return value._as_option()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, float) and not math.isfinite(value):
        return "NA" if math.isnan(value) else str(value)
    if isinstance(value, Mapping):
        return {str(name): plain(part) for name, part in value.items()}
    if hasattr(value, "tolist"):
        return plain(value.tolist())
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [plain(part) for part in value]
    return value


def refuse(value: object) -> None:
    raise TypeError(f"expected numbers, text or truth values, not a {type(value).__name__}")


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def shows_progress(progress: bool | None) -> bool:
    if progress is not None:
        return bool(progress)
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


def warn(note: str) -> None:
    """Warns at the user's own line, however deep in the package this call is."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(note, StickbreakWarning, stacklevel=level)


def lend_tables(options: dict[str, Any], roles: Roles) -> "dict[str, Table]":
    """Takes the tables out of the options, and leaves the names under which they are lent."""
    given = {name: options[name] for name in roles.get("table", []) if options[name] is not None}
    given |= {name: options[name] for name in ("model", "run") if hasattr(options.get(name), "columns")}
    key = options.get("key")
    if hasattr(key, "columns"):
        given["key"] = key
    elif hasattr(key, "items") and not all(isinstance(item, int) for item, _ in key.items()):  # type: ignore[union-attr]
        given["key"] = {item: [answer] for item, answer in options["key"].items()}
    given = {name: table for name, table in given.items() if not is_path(table)}
    if not given:
        return {}
    from ._columns import data_table
    from ._frames import as_frame, with_row_names

    tables = {
        name: data_table(options, roles) if name == "data" else with_row_names(as_frame(table))
        for name, table in given.items()
    }
    options.update({name: name for name in tables})
    return tables


def refuse_positions(options: dict[str, Any], roles: Roles) -> None:
    """Python counts columns from 0, and the reader of files from 1."""
    for option in (*roles.get("column", ()), *roles.get("columns", ())):
        options[option] = value = plain(options[option])
        if any(isinstance(part, int | slice) for part in (value if isinstance(value, list) else [value])):
            raise ValueError(f'with a file, {option}= takes names as text, or positions such as "@1" for the first')


def split_formula(options: dict[str, Any]) -> None:
    """`estimate="yi ~ x"` names the covariates too."""
    formula = options.get("estimate")
    if isinstance(formula, str) and " ~ " in formula:
        options["estimate"], terms = (side.strip() for side in formula.split(" ~ ", 1))
        if terms != "1":
            if options.get("covariates") is not None:
                raise ValueError("give the covariates in the formula or as covariates=, not both")
            options["covariates"] = terms


def converted(table: "Table") -> Iterator[InputColumn]:
    from ._frames import column

    return (column(name, values) for name, values in table)


def call(
    command: str,
    arguments: Mapping[str, Any],
    roles: Roles | None = None,
    *,
    runs: Mapping[str, bytes] | None = None,
    points: Sequence[float] = (),
    wants_page: bool = False,
) -> Reply:
    """Runs a command with a function's arguments, and raises its notes as warnings."""
    options = {name.removesuffix("_"): value for name, value in arguments.items()}
    progress = shows_progress(options.pop("progress", False))
    if (prior := options.pop("prior", None)) is not None:
        if options.get("alpha_prior") is not None:
            raise ValueError("give prior= or alpha_prior=, not both")
        options["alpha_prior"] = prior
    if "formula" in options and isinstance(options["data"], str) and re.search(r"~.*\|", options["data"]):
        options["data"], options["formula"] = options["formula"], options["data"]
    split_formula(options)
    if is_path(options.get("data")):
        refuse_positions(options, roles or {})
    tables = lend_tables(options, roles or {})
    frames = [(name, converted(table)) for name, table in tables.items()]
    options["file"] = options.pop("data", None)
    request = json.dumps({"command": command, **plain(options)}, default=refuse)
    reply = _core.call(request, frames, list((runs or {}).items()), points, wants_page, progress)
    reply["ids"] = None
    if reply["id_source"]:
        from ._frames import identifiers

        reply["ids"] = identifiers(tables["data"], reply["id_source"], reply["tables"]["units"])
        reply["id_source"] = None
    for note in reply["notes"]:
        warn(note)
    return reply
