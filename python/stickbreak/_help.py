"""What each argument means. An argument that several functions share is described once."""

import inspect
import textwrap
from collections.abc import Callable
from typing import TypeVar

Function = TypeVar("Function", bound=Callable[..., object])

READING = {
    "data": "A pandas or Polars frame, an array, a dictionary of columns, or the path of a file.",
    "id": "The column that identifies each unit (default: recognised by its name, or else the index).",
    "missing": "Codes that mean no value, beside NaN, None and empty text.",
    "decimal": "The decimal mark, where numbers written as text leave it in doubt.",
    "sheet": "The sheet, if the file is a workbook with several.",
    "delimiter": "The character between a file's cells (default: detected).",
    "encoding": "A file's encoding (default: detected).",
    "items": "The items to use: names, or patterns with * and ? (default: every column but the identifier).",
    "exclude": "Columns or items to leave out: names or patterns.",
    "wrong": "Codes to score as wrong, or as the lowest category.",
    "frequency": "The column that says how many people gave each row's answers.",
    "item_column": "With one row per answer, the column that names the item.",
    "response_column": "With one row per answer, the column of answers.",
    "estimate": "The column of estimates. This and the next five are recognised by their usual names.",
    "se": "The column of standard errors.",
    "vi": "The column of sampling variances.",
    "events": "The column of counts of events.",
    "trials": "The column of trials.",
    "exposure": "The column of exposures.",
    "column": "The column of values (default: the only one with numbers).",
}
PRIOR = {
    "units": "The number of people, sites or studies.",
    "prior": "A result of `elicit` or `prior`. `elicit` takes more kinds of belief than a fit does.",
    "alpha": "A fixed concentration.",
    "alpha_prior": '(shape, rate) of a Gamma, "stirling-gamma:A,B" or "jeffreys" (default: (1, 3)).',
    "clusters": "The number of clusters that you expect among the units.",
    "variance": "The variance of that number.",
    "confidence": "How sure you are of it, instead (default: medium).",
    "at_most": "A bound on the chance that the weight exceeds the threshold.",
    "aim": "A value for that chance, to trade off against the count.",
    "lambda_": "The count's share of that trade-off, above 0 and at most 1.",
    "threshold": "The share of the population past which a cluster dominates (default: 0.5).",
    "weight": "The weight that is bounded or aimed at (default: largest).",
    "versus": "Other priors to put beside it, each as for `alpha_prior`, or a result of `elicit`.",
    "paragraph": "Whether the text includes a paragraph for a methods section.",
    "code": "Whether the text includes the prior for Stan, NIMBLE, JAGS and PyMC.",
    "truncation_error": "The error that the truncation level allows (default: 0.001).",
    "given_clusters": "Describe the clusters' sizes, given that there are this many.",
    "finite_mixture": "Compare with a mixture of finite mixtures that has this mean number of components.",
    "components": "The prior on its number of components (default: geometric).",
    "dirichlet": "The parameter of its symmetric Dirichlet weights (default: 1).",
}
FITTING = {
    "fit": "A Fit, or the path of a run folder.",
    "population": "The family of the population (default: dpm, a Dirichlet-process mixture of normals).",
    "base": "A fixed base measure, (mean, variance, shape, scale), in the data's units.",
    "chains": "The number of chains (default: 4).",
    "draws": "Draws per chain, in all (default: until converged).",
    "max_draws": "Draws per chain after which a run that has not converged gives up.",
    "seed": "The seed (default: fresh, and recorded in the result).",
    "threads": "Threads (default: one per core). The results do not depend on it.",
    "cut": "Give each unit's chance of lying above this value (default: 0, or the fit's own).",
    "top": "Give each unit's chance of being in this top percentage (default: 10, or the fit's own).",
    "plausible_values": "How many to draw for each unit (default: 0, or the fit's own).",
    "co_clustering": "Work out which units cluster together. Effects do so unasked for up to 1,000 units.",
    "out": "A folder in which to save the result as well.",
    "force": "Replace what is there.",
    "progress": "Whether to show progress (default: in a terminal or a notebook).",
}


def described(**own: str) -> Callable[[Function], Function]:
    """Adds every argument to a function's docstring, from its own descriptions or else the shared ones."""

    def add(function: Function) -> Function:
        known = READING | PRIOR | FITTING | own
        lines = (f"{name}: {known[name]}" for name in inspect.signature(function).parameters)
        listing = textwrap.indent("\n".join(lines), "    ")
        function.__doc__ = f"{inspect.getdoc(function)}\n\nArgs:\n{listing}"
        return function

    return add
