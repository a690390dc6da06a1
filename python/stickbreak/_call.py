"""A function's arguments as a request to the compiled module.

NumPy and pandas are imported only when a table is converted, so that the `stickbreak` command starts quickly.
"""

import inspect
import json
import math
import os
import sys
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from . import _core
from ._types import Reply

TABLE_OPTIONS = ("data", "anchor")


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


def lend_tables(options: dict[str, Any]) -> list[tuple[str, Any]]:
    """Takes the tables out of the options, and leaves the names under which they are lent."""
    tables = {name: options[name] for name in TABLE_OPTIONS if options.get(name) is not None}
    key = options.get("key")
    if hasattr(key, "columns"):
        tables["key"] = key
    elif hasattr(key, "items") and not all(isinstance(item, int) for item, _ in key.items()):  # type: ignore[union-attr]
        tables["key"] = {item: [answer] for item, answer in options["key"].items()}
    tables = {name: table for name, table in tables.items() if not is_path(table)}
    if not tables:
        return []
    from ._frames import columns

    options.update({name: name for name in tables})
    return [(name, columns(table, options.get("id"))) for name, table in tables.items()]


def call(
    command: str,
    arguments: Mapping[str, Any],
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
    frames = lend_tables(options)
    options["file"] = options.pop("data", None)
    request = json.dumps({"command": command, **plain(options)})
    reply = _core.call(request, frames, list((runs or {}).items()), points, wants_page, progress)
    for note in reply["notes"]:
        warn(note)
    return reply
