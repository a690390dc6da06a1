"""Opening and comparing runs."""

from ._call import call
from ._commands import summary
from ._fit import Fit, lent
from ._result import Result
from ._types import Path


def load(folder: Path) -> Fit:
    """Opens a run folder, from Python, R or the command line."""
    return summary(folder)


def compare(*fits: Fit | Path, **named: Fit | Path) -> Result:
    """Compares fits to the same data by how well they predict a new unit. The table is `comparison`.

    Args:
        fits: Fits or run folders.
        named: The same, under the names that the table is to show.
    """
    given = [(f"fit {at + 1}" if isinstance(fit, Fit) else str(fit), fit) for at, fit in enumerate(fits)]
    given += [(name, fit if isinstance(fit, Fit) else load(fit)) for name, fit in named.items()]
    return Result(call("compare", {"runs": [name for name, _ in given]}, runs=lent(dict(given))))
