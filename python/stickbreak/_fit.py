"""A fitted model."""

import secrets
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

from ._call import call, is_path
from ._result import Result
from ._types import Data, Names, Path, Reply, Roles

if TYPE_CHECKING:
    import matplotlib.figure
    import pandas as pd

DIMENSIONS = dict.fromkeys(["difficulty", "discrimination", "guessing"], "item")
DIMENSIONS |= {"threshold": "item_step", "coefficient": "term", "shift": "item_group", "slope_ratio": "item_group"}


class Fit(Result):
    """A posterior and its tables. It pickles whole, and `save` writes it as a run folder.

    Attributes:
        units: One row per unit, in input order. Use `pm` for one unit, `gr` for their distribution, and `rank` to
            order them.
        items: One row per item, for a test.
        summary: One row per variable, with its interval and diagnostics.
        draws: One row per draw.
        density: The population's density, with its band.
        clusters: The prior and the posterior of the number of clusters.
        checks: The posterior predictive checks. Their details are in the tables whose names start with `check_`.
        population: Its centre, its spread and more, each with an interval.
        methods: The methods, as paragraphs for a paper.
    """

    units: "pd.DataFrame"
    items: "pd.DataFrame"
    summary: "pd.DataFrame"
    draws: "pd.DataFrame"
    density: "pd.DataFrame"
    clusters: "pd.DataFrame"
    checks: "pd.DataFrame"
    population: dict[str, Any]
    methods: str
    converged: bool
    reliability: float
    seed: int
    chains: int
    draws_per_chain: int

    def save(self, out: Path, *, force: bool = False) -> None:
        """Writes a run folder, which R and the command line open too. `force` replaces an earlier run."""
        self._ask("summary", out=out, force=force)

    def plot(self, name: str | None = None, *, item: Names | None = None) -> "matplotlib.figure.Figure":
        """Draws one of the `figures` (default: the first). With `item`, they are those of these items alone."""
        if item is None:
            return super().plot(name)
        return Result(call_on_fit("report", {"fit": self, "item": item}, wants_page=True)).plot(name)

    def loo(self) -> Result:
        """PSIS leave-one-unit-out: `elpd_loo`, `p_loo` and the table `pointwise`."""
        return self._ask("loo")

    def _ask(self, command: str, points: Sequence[float] = (), **options: Any) -> Result:
        return Result(call_on_fit(command, {"fit": self, **options}, points=points))

    @property
    def nobs(self) -> int:
        """The number of units."""
        return int(self.unit_count)

    def log_lik(self) -> float:
        """The log pointwise predictive density of the units. `loo` gives the effective number of parameters."""
        found = self.loo()
        return float(found.elpd_loo["estimate"] + found.p_loo["estimate"])

    def coef(self, what: Literal["coefficients", "items", "units"] | None = None) -> Any:
        """Posterior means, of the first of these that the fit has: a series, or a frame of items by parameters."""
        from ._estimates import means

        return means(self, what)

    def confint(self, variables: str | list[str] | None = None, level: float = 0.95) -> "pd.DataFrame":
        """Equal-tailed posterior intervals.

        By default they are of the coefficients or, if there are none, the items and the population's mean and spread.
        """
        from ._estimates import intervals, parameter_draws

        return intervals(parameter_draws(self, variables), level)

    def vcov(self, variables: str | list[str] | None = None) -> "pd.DataFrame":
        """The posterior covariance of the same variables as `confint`."""
        from ._estimates import parameter_draws

        return parameter_draws(self, variables).cov()

    def tidy(self, level: float = 0.95) -> "pd.DataFrame":
        """A row for each coefficient and item parameter, and for the population's mean and spread."""
        from ._estimates import intervals, parameter_draws

        draws = parameter_draws(self, None, wants_all=True)
        moments = draws.mean().to_frame("mean").assign(sd=draws.std())
        return moments.join(intervals(draws, level)).rename_axis("term").reset_index()

    def glance(self) -> "pd.DataFrame":
        """One row, with the same columns for every fit."""
        from ._estimates import glance

        return glance(self)

    def augment(self, data: Data | None = None) -> "pd.DataFrame":
        """The data that were fitted, with each unit's estimate. Rows are matched by identifier, or else by position."""
        from ._estimates import augment

        return augment(self, self._ask("fitted"), data)

    def predict(self, data: Data | None = None, **options: Any) -> "pd.DataFrame":
        """The estimates of new units, with the options of `score`, or else of the fitted ones.

        For a density, it is the posterior mean and 95% interval of the density at each value, in each group.
        """
        import numpy as np

        from ._commands import score, summary

        # The rows of a Gaussian mixed model are values too, but they scatter about their units.
        is_density = self.kind == "values" and not any(name.startswith("residual_sd") for name in self.draws.columns)
        if is_density and data is not None and np.ndim(data) == 1 and not options:
            points = np.asarray(data, dtype=float)
        else:
            own = summary(self, **options) if data is None and options else self
            units = own.units if data is None else score(self, data, **options)
            if not is_density:
                return units
            # Each value is its own estimate.
            points = units["pm"].to_numpy()
        return self._ask("density-at", points.tolist()).tables["density"]

    def fitted(self) -> Any:
        """The expected answer, estimate or count, at the posterior means of the latent value and the item.

        A test gives a frame of people by items, and the rest a series. A density gives its height at each value.
        """
        from ._estimates import shaped_as_data

        return shaped_as_data(self, self._ask("fitted"), "fitted")

    def residuals(self) -> Any:
        """The observed less the `fitted`. For a density, the normal quantile of its distribution function."""
        from ._estimates import shaped_as_data

        return shaped_as_data(self, self._ask("fitted"), "residuals")

    def simulate(self, nsim: int = 1, *, seed: int | None = None) -> Any:
        """The same units observed again, each time under one posterior draw. A density gives fresh samples.

        The result has `sim_1`, `sim_2` and so on: the columns of a frame or, for a test, the frames of a dictionary.
        """
        import pandas as pd

        from ._estimates import shaped_as_data

        found = self._ask("replicates", nsim=nsim, seed=secrets.randbits(53) if seed is None else seed)
        replicates = {name: shaped_as_data(self, found, name) for name in found.tables if name != "rows"}
        return replicates if hasattr(self, "items") else pd.DataFrame(replicates)

    def to_arviz(self) -> Any:
        """The draws as ArviZ holds them, with the items as coordinates.

        ArviZ keeps the name `log_likelihood` for pointwise values, so ours becomes `total_log_likelihood`. A variable
        that exists both overall and in each group is, for the groups, `population_mean_by_group` and so on.
        """
        import arviz

        draws = self.draws.drop(columns=[".chain", ".iteration", ".draw"])
        families: dict[str, list[str]] = {}
        for name in draws.columns:
            family = name.partition("[")[0]
            families.setdefault(f"{family}_by_group" if family != name and family in draws else family, []).append(name)
        posterior, dims = {}, {}
        coords: dict[str, list[str]] = {}
        for family, names in families.items():
            values = draws[names].to_numpy().reshape(self.chains, self.draws_per_chain, len(names))
            if names == [family]:
                posterior["total_log_likelihood" if family == "log_likelihood" else family] = values[..., 0]
                continue
            labels = [name.partition("[")[2][:-1] for name in names]
            dimension = DIMENSIONS.get(family, "group")
            if coords.get(dimension, labels) != labels:
                dimension = f"{family}_{dimension}"
            posterior[family], dims[family], coords[dimension] = values, [dimension], labels
        groups = posterior if arviz.__version__.startswith("0.") else {"posterior": posterior}
        return arviz.from_dict(groups, coords=coords, dims=dims)


def lent(runs: "dict[str, Fit | Path]") -> dict[str, bytes]:
    """The packed runs of those that are in memory. The others are folders."""
    for run in runs.values():
        if not isinstance(run, Fit) and not is_path(run):
            raise TypeError(f"expected a Fit or the path of a run folder, not {type(run).__name__}")
    return {name: run._reply["run"] or b"" for name, run in runs.items() if isinstance(run, Fit)}


def call_on_fit(command: str, arguments: Mapping[str, Any], roles: Roles | None = None, **how: Any) -> Reply:
    """Runs a command, on the fit if the arguments have one."""
    options = dict(arguments)
    if isinstance(anchor := options.get("anchor"), Fit):
        return call(command, options | {"anchor": "anchor"}, roles, runs=lent({"anchor": anchor}), **how)
    if "fit" not in arguments:
        return call(command, arguments, roles, **how)
    fit = options.pop("fit")
    if command == "score" and not isinstance(fit, Fit) and hasattr(fit, "columns"):
        return call(command, options | {"run": fit}, roles, **how)
    runs = lent({"fit": fit})
    reply = call(command, options | {"run": "fit" if runs else fit}, roles, runs=runs, **how)
    if isinstance(fit, Fit) and "data" not in options:
        reply["ids"] = fit._reply.get("ids")
    return reply
