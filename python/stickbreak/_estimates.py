"""A fit's draws and tables, in the shapes that its methods give."""

import re
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ._frames import as_frame, with_row_names
from ._result import Result
from ._types import Data

if TYPE_CHECKING:
    from ._fit import Fit

PARAMETERS = re.compile(
    r"(coefficient|difficulty|threshold|discrimination|guessing|population_mean|population_sd|residual_sd)(\[|$)"
)
ITEM_PARAMETERS = r"^(difficulty|discrimination|guessing|threshold_\d+)$"


def parameter_draws(fit: "Fit", names: str | list[str] | None, wants_all: bool = False) -> pd.DataFrame:
    """A coefficient goes by its term, and the intercept is among them."""
    draws = fit.draws
    if hasattr(fit, "coefficients"):
        own = fit._ask("terms").terms.rename(columns="coefficient[{}]".format)
        draws = pd.concat([own, draws.drop(columns=own.columns, errors="ignore")], axis=1)
    terms = {name: name[len("coefficient[") : -1] for name in draws.columns if name.startswith("coefficient[")}
    of_term = {term: name for name, term in terms.items()}
    if names is None:
        others = [name for name in draws.columns if PARAMETERS.match(name) and name not in terms]
        variables = [*terms, *others] if wants_all or not terms else [*terms]
    else:
        variables = [of_term.get(name, name) for name in ([names] if isinstance(names, str) else names)]
    for variable in variables:
        if variable not in draws.columns:
            raise ValueError(f"this fit has no variable {variable}; its summary lists those that it has")
    return draws[variables].rename(columns=terms)


def intervals(draws: pd.DataFrame, level: float) -> pd.DataFrame:
    if not 0 < level < 1:
        raise ValueError("the level must lie strictly between 0 and 1")
    return draws.quantile([(1 - level) / 2, (1 + level) / 2]).T.set_axis(["lower", "upper"], axis="columns")


def means(fit: "Fit", what: str | None) -> Any:
    present = [name for name in ("coefficients", "items", "units") if hasattr(fit, name)]
    what = what or next(iter(present), "units")
    if what not in present:
        raise ValueError(f"this fit has no {what}")
    if what == "items":
        return fit.items.set_index("item").filter(regex=ITEM_PARAMETERS)
    return fit.units.set_index("id")["pm"] if what == "units" else fit.coefficients.set_index("term")["mean"]


def shaped_as_data(fit: "Fit", found: Result, name: str) -> Any:
    """A frame of people by items for a test, and otherwise a series."""
    table = getattr(found, name).set_axis(pd.Index(found.rows["id"]))
    return table if hasattr(fit, "items") else table.iloc[:, 0].rename(name)


def glance(fit: "Fit") -> pd.DataFrame:
    found = fit.summary.set_index("variable")["mean"].reindex(["population_mean", "population_sd", "clusters"])
    fields = {name: getattr(fit, name) for name in ("reliability", "converged", "min_ess_bulk", "max_rhat")}
    return pd.DataFrame([{"nobs": fit.nobs} | dict(found) | fields])


def rows_of(frame: pd.DataFrame, ids: "pd.Index[Any]", column: Any) -> Any:
    """For each row of the data, its position among those that were fitted, or -1 if it was left out."""
    own = dict(with_row_names(frame, column)).get(column)
    if own is not None and ids.is_unique:
        return ids.get_indexer(pd.Index(own))
    if len(frame) != len(ids) or (own is not None and list(own) != list(ids)):
        raise ValueError(
            f"these {len(frame)} rows cannot be matched with the fit's {len(ids)}; "
            "give just the rows that were fitted, in their order"
        )
    return np.arange(len(ids))


def augment(fit: "Fit", found: Result, data: Data | None) -> pd.DataFrame:
    ids, known = pd.Index(found.rows["id"]), fit._reply.get("ids")
    frame = found.rows if data is None else as_frame(data)
    rows = rows_of(frame, ids, None if known is None or data is None else known.name)
    units = fit.units if len(ids) == len(fit.units) else fit.units.set_index("id").loc[ids].reset_index()
    added = units[["pm", "sd", "lower", "upper"]]
    if not hasattr(fit, "items"):
        added = added.assign(fitted=found.fitted.iloc[:, 0], resid=found.residuals.iloc[:, 0])
    return frame.assign(**{f".{name}": values.to_numpy() for name, values in added.reindex(rows).items()})
