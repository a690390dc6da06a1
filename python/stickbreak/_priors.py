"""Priors on alpha: what they imply, their laws, and the prior for a belief."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from ._call import call, plain
from ._help import described
from ._result import Result
from ._types import AlphaPrior, Confidence, Numbers, Path, Reply, Weight

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

Quantity: TypeAlias = Literal["alpha", "clusters", "first", "largest"]


class Prior(Result):
    """A prior on alpha, and what it implies. Pass it to a fit as `prior=`.

    Attributes:
        prior: Its family and parameters.
        clusters: The mean, variance, quantiles and `pmf` of the number of clusters.
        weights: The chances that the largest and the first weight exceed the threshold, and more.
        methods: A paragraph for a methods section.
    """

    prior: dict[str, Any]
    units: int
    clusters: dict[str, Any]
    weights: dict[str, Any]
    methods: str

    def __init__(self, command: str, arguments: Mapping[str, Any]) -> None:
        options = plain(arguments)
        super().__init__(call(command, options))
        self._request = command, options | {"out": None}

    def _as_option(self) -> dict[str, Any]:
        return self.prior

    def _with_page(self) -> Reply:
        # The page costs more than the prior, so it waits until it is wanted.
        if self._reply["html"] is None:
            page = call(*self._request, wants_page=True)
            self._reply.update({"html": page["html"], "figures": page["figures"]})
        return self._reply

    def law(self, quantity: Quantity) -> "Law":
        """The law of alpha, the number of clusters, the first weight or the largest weight."""
        return Law(quantity, self.units, self.prior)


Versus: TypeAlias = Prior | AlphaPrior | Sequence[Prior | AlphaPrior]


@dataclass(frozen=True)
class Law:
    """One quantity's law under a prior. The methods are named as in SciPy, and keep the shape of their argument."""

    quantity: Quantity
    units: int
    prior: dict[str, Any]

    def _values(self, points: Sequence[float] = (), **options: Any) -> Any:
        reply = call("law", {**vars(self), **options}, points=points)
        from ._frames import frame

        return frame(reply["tables"]["law"])["value"].to_numpy(copy=True)

    def _at(self, function: str, points: "ArrayLike") -> Any:
        import numpy as np

        at = np.asarray(points, dtype=float)
        return self._values(at.ravel().tolist(), function=function).reshape(at.shape)[()] if at.size else at

    def pdf(self, x: "ArrayLike") -> Any:
        """The density or, for the clusters, the chance of each count."""
        return self._at("density", x)

    def logpdf(self, x: "ArrayLike") -> Any:
        """Its logarithm."""
        return self._at("log-density", x)

    pmf = pdf
    logpmf = logpdf

    def cdf(self, x: "ArrayLike") -> Any:
        """The chance of at most x."""
        return self._at("cdf", x)

    def sf(self, x: "ArrayLike") -> Any:
        """The chance of more than x."""
        return self._at("tail", x)

    def ppf(self, q: "ArrayLike") -> Any:
        """The least value whose cdf reaches q."""
        return self._at("quantile", q)

    def rvs(self, size: int, *, seed: int | None = None) -> Any:
        """Independent draws."""
        return self._values(draws=size, seed=seed)


@described()
def prior(
    units: int,
    *,
    alpha: float | None = None,
    alpha_prior: AlphaPrior | None = None,
    threshold: float | None = None,
    versus: Versus | None = None,
    paragraph: bool = False,
    code: bool = False,
    truncation_error: float | None = None,
    given_clusters: int | None = None,
    finite_mixture: float | None = None,
    components: Literal["geometric", "poisson"] | None = None,
    dirichlet: float | None = None,
    out: Path | None = None,
    force: bool = False,
) -> Prior:
    """Shows what a prior on alpha implies for the clusters and their weights."""
    return Prior("prior", locals())


@described(
    cv="The coefficient of variation of that number, instead.",
    between="(low, high): an interval for the number of clusters, both ends included.",
    coverage="The chance of that interval (default: 0.8).",
    pmf="The chances of 1, 2, 3, ... clusters.",
    chi_square="The number of clusters is like a chi-square with these degrees of freedom.",
    uniform="Every number of clusters up to this one is as likely.",
    rule="A published rule.",
    p_one="The chance of one cluster, for the two-statements rule.",
    p_many="(k, p): the chance of at least k clusters, for that rule.",
    p_alpha="The chances of alpha under 1 and from 1 to 2, for the size-independent rule.",
    p_weight="(t1, p1, t2, p2): the chances that the weight exceeds two thresholds, as the whole belief.",
    method="How to fit the belief (default: moments for a mean, kl for a distribution, statements otherwise).",
    aim_quantile="(level, value): a quantile of the weight, to trade off against the count.",
    aim_mean="A mean of the weight, to trade off against the count.",
    tolerate="What the aimed-at value may be at most, when `lambda_` is to be chosen (default: 0.4).",
    all_methods="Put every method that can fit the belief in the table `side_by_side`.",
    trade_off="Give the whole trade-off between the count and the weight, as the table `trade_off`.",
)
def elicit(
    units: int,
    *,
    clusters: float | None = None,
    variance: float | None = None,
    cv: float | None = None,
    confidence: Confidence | None = None,
    between: Numbers | None = None,
    coverage: float | None = None,
    pmf: Numbers | None = None,
    chi_square: float | None = None,
    uniform: int | None = None,
    rule: Literal["two-statements", "size-independent"] | None = None,
    p_one: float | None = None,
    p_many: Numbers | None = None,
    p_alpha: Numbers | None = None,
    p_weight: Numbers | None = None,
    method: Literal["moments", "closed-form", "fixed", "kl", "statements"] | None = None,
    at_most: float | None = None,
    aim: float | None = None,
    aim_quantile: Numbers | None = None,
    aim_mean: float | None = None,
    lambda_: float | None = None,
    tolerate: float | None = None,
    threshold: float | None = None,
    weight: Weight | None = None,
    all_methods: bool = False,
    trade_off: bool = False,
    versus: Versus | None = None,
    paragraph: bool = False,
    code: bool = False,
    truncation_error: float | None = None,
    given_clusters: int | None = None,
    finite_mixture: float | None = None,
    components: Literal["geometric", "poisson"] | None = None,
    dirichlet: float | None = None,
    out: Path | None = None,
    force: bool = False,
) -> Prior:
    """Turns a belief about the clusters into a prior on alpha."""
    return Prior("elicit", locals())
