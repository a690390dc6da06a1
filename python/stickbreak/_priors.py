"""Priors on alpha: what they imply, their laws, and the prior for a belief."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from ._call import call, plain
from ._result import Result
from ._types import AlphaPrior, Reply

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
