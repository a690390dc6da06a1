"""A fitted model."""

from typing import TYPE_CHECKING, Any

from ._call import call, is_path
from ._result import Result
from ._types import Path

if TYPE_CHECKING:
    import pandas as pd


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
    """

    units: "pd.DataFrame"
    items: "pd.DataFrame"
    summary: "pd.DataFrame"
    draws: "pd.DataFrame"
    density: "pd.DataFrame"
    clusters: "pd.DataFrame"
    checks: "pd.DataFrame"
    population: dict[str, Any]
    converged: bool
    reliability: float
    seed: int
    chains: int
    draws_per_chain: int

    def save(self, out: Path, *, force: bool = False) -> None:
        """Writes a run folder, which R and the command line open too. `force` replaces an earlier run."""
        call("summary", {"run": "fit", "out": out, "force": force}, runs=lent({"fit": self}))

    def loo(self) -> Result:
        """PSIS leave-one-unit-out: `elpd_loo`, `p_loo` and the table `pointwise`."""
        return Result(call("loo", {"run": "fit"}, runs=lent({"fit": self})))

    def to_arviz(self) -> Any:
        """The draws as ArviZ holds them, with the items as coordinates.

        ArviZ keeps the name `log_likelihood` for pointwise values, so ours becomes `total_log_likelihood`.
        """
        import arviz

        draws = self.draws.drop(columns=[".chain", ".iteration", ".draw"])
        families: dict[str, list[str]] = {}
        for name in draws.columns:
            families.setdefault(name.partition("[")[0], []).append(name)
        posterior, dims = {}, {}
        coords: dict[str, list[str]] = {}
        for family, names in families.items():
            values = draws[names].to_numpy().reshape(self.chains, self.draws_per_chain, len(names))
            if names == [family]:
                posterior["total_log_likelihood" if family == "log_likelihood" else family] = values[..., 0]
                continue
            labels = [name[len(family) + 1 : -1] for name in names]
            dimension = "item_step" if family == "threshold" else "item"
            if coords.get(dimension, labels) != labels:
                dimension = f"{family}_item"
            posterior[family], dims[family], coords[dimension] = values, [dimension], labels
        groups = posterior if arviz.__version__.startswith("0.") else {"posterior": posterior}
        return arviz.from_dict(groups, coords=coords, dims=dims)


def lent(runs: "dict[str, Fit | Path]") -> dict[str, bytes]:
    """The packed runs of those that are in memory. The others are folders."""
    for run in runs.values():
        if not isinstance(run, Fit) and not is_path(run):
            raise TypeError(f"expected a Fit or the path of a run folder, not {type(run).__name__}")
    return {name: run._reply["run"] or b"" for name, run in runs.items() if isinstance(run, Fit)}
