"""What can be done with a fit, whether it is in memory or in a run folder."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

from ._call import call
from ._fit import Fit, lent
from ._help import described
from ._priors import Versus
from ._result import Result
from ._types import Codes, Data, Mark, Names, Path, Reply

if TYPE_CHECKING:
    import pandas as pd


def call_on_fit(command: str, arguments: Mapping[str, Any], *, wants_page: bool = False) -> Reply:
    options = dict(arguments)
    fit = options.pop("fit")
    runs = lent({"fit": fit})
    return call(command, options | {"run": "fit" if runs else fit}, runs=runs, wants_page=wants_page)


def load(folder: Path) -> Fit:
    """Opens a run folder, from Python, R or the command line."""
    return summary(folder)


@described()
def summary(
    fit: Fit | Path,
    *,
    cut: float | None = None,
    top: float | None = None,
    plausible_values: int | None = None,
    out: Path | None = None,
    force: bool = False,
) -> Fit:
    """Works a fit's tables out again from its draws, with other options for the units."""
    return Fit(call_on_fit("summary", locals(), wants_page=True))


@described(out="A folder for the longer run (default: a run folder is updated in place, and a Fit is left as it is).")
def resume(
    fit: Fit | Path,
    *,
    draws: int | None = None,
    max_draws: int | None = None,
    threads: int | None = None,
    out: Path | None = None,
    force: bool = False,
    progress: bool | None = None,
) -> Fit:
    """Adds draws to a fit, or finishes one that was interrupted. They equal those of one longer run."""
    return Fit(call_on_fit("resume", locals(), wants_page=True))


@described(out="A CSV file in which to save the scores as well.")
def score(
    fit: Fit | Path,
    data: Data,
    *,
    cut: float | None = None,
    top: float | None = None,
    plausible_values: int | None = None,
    items: Names | None = None,
    exclude: Names | None = None,
    wrong: Codes | None = None,
    frequency: str | None = None,
    item_column: str | None = None,
    response_column: str | None = None,
    estimate: str | None = None,
    se: str | None = None,
    vi: str | None = None,
    events: str | None = None,
    trials: str | None = None,
    exposure: str | None = None,
    column: str | None = None,
    id: str | None = None,
    missing: Codes | None = None,
    decimal: Mark | None = None,
    sheet: str | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
    out: Path | None = None,
    force: bool = False,
) -> "pd.DataFrame":
    """Estimates new units under a fit's posterior, which they do not change. Items are matched by name."""
    reply = call_on_fit("score", locals())
    from ._frames import frame

    return frame(reply["tables"]["units"])


@described(out="The HTML file to write.", figures="A folder for each figure as SVG, and its data as CSV.")
def report(fit: Fit | Path, out: Path | None = None, *, figures: Path | None = None, force: bool = False) -> None:
    """Writes a fit's report, or its figures. `Fit.html` and `Fit.plot` give them without files."""
    if out is None and figures is None:
        raise ValueError("give out=, figures= or both")
    call_on_fit("report", locals())


@described(fits="Fits or run folders.", named="The same, under the names that the table is to show.")
def compare(*fits: Fit | Path, **named: Fit | Path) -> Result:
    """Compares fits to the same data by how well they predict a new unit. The table is `comparison`."""
    given = [(f"fit {at + 1}" if isinstance(fit, Fit) else str(fit), fit) for at, fit in enumerate(fits)]
    given += [(name, fit if isinstance(fit, Fit) else load(fit)) for name, fit in named.items()]
    return Result(call("compare", {"runs": [name for name, _ in given]}, runs=lent(dict(given))))


@described(
    versus="The priors to try: results of `elicit`, (shape, rate) pairs or text (default: four Gammas).",
    refit="When to run the sampler again (default: when reweighting cannot be trusted).",
)
def sensitivity(
    fit: Fit | Path,
    versus: Versus | None = None,
    *,
    refit: Literal["auto", "always", "never"] | None = None,
    threads: int | None = None,
    out: Path | None = None,
    force: bool = False,
    progress: bool | None = None,
) -> Result:
    """Gives a fit's main results under other priors on alpha. The overview is the table `sensitivity`."""
    return Result(call_on_fit("sensitivity", locals()))
