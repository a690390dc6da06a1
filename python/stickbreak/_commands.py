"""Generated from the Rust options by `cargo run --example packages`. Do not edit."""

# fmt: off
# ruff: noqa: E501, F401, RUF022, RUF100
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

from ._fit import Fit
from ._priors import Prior, Versus
from ._result import Result
from ._runners import run_fit, run_prior, run_report, run_result, run_scores
from ._studies import run_study
from ._types import AlphaPrior, Codes, Column, Data, Names, Notation, Numbers, Path, Paths, Terms

if TYPE_CHECKING:
    from concurrent.futures import Executor

    import pandas as pd
    from distributed import Client

__all__ = ["prior", "elicit", "irt", "effects", "mixed", "density", "score", "resume", "summary", "report",
    "sensitivity", "simulate", "study"]


def prior(
    units: int,
    *,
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
    alpha: float | None = None,
    alpha_prior: Prior | AlphaPrior | None = None,
    clusters: float | None = None,
    variance: float | None = None,
    cv: float | None = None,
    confidence: Literal["low", "medium", "high"] | None = None,
    between: Numbers | None = None,
    coverage: float | None = None,
    pmf: float | Numbers | None = None,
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
    weight: Literal["largest", "first"] | None = None,
) -> Prior:
    """Show what a prior on alpha implies for the clusters and their weights.

    Args:
        units: The number of people, sites or studies.
        versus: Another prior to put beside it, written as for `alpha_prior` or as fixed:ALPHA. One or a list.
        paragraph: Print a paragraph for a methods section.
        code: Print the prior for Stan, NIMBLE, JAGS and PyMC, with a truncation level.
        truncation_error: The error that the truncation level allows (default: 0.001).
        given_clusters: Describe the clusters' sizes, given that there are this many.
        finite_mixture: Compare with a mixture of finite mixtures that has this mean number of components.
        components: The prior on its number of components (default: geometric).
            `"geometric"`: Geometric on 1, 2, ...
            `"poisson"`: One more than a Poisson.
        dirichlet: The parameter of its symmetric Dirichlet weights (default: 1).
        out: Write report.html, prior.json and the tables into this folder.
        force: Replace those files if they exist.
        alpha: A fixed alpha.
        alpha_prior: `(shape, rate)` of a Gamma, `"stirling-gamma:A,B"` or `"jeffreys"` (default: `(1, 3)`).
        clusters: The number of clusters that you expect among the units.
        variance: The variance of that number.
        cv: Its coefficient of variation, instead.
        confidence: How sure you are of it, instead (default: medium).
            `"low"`: The variance is 5 (mean - 1).
            `"medium"`: The variance is 2.5 (mean - 1).
            `"high"`: The variance is 1.5 (mean - 1).
        between: An interval for the number of clusters, both ends included. Give `(low, high)`.
        coverage: The chance of that interval (default: 0.8).
        pmf: The chances of 1, 2, 3, ... clusters.
        chi_square: The number of clusters is like a chi-square with these degrees of freedom.
        uniform: Every number of clusters up to this one is as likely.
        rule: A published rule.
            `"two-statements"`: P(K = 1) = 0.34 and P(K >= 2 ln J) = 0.15 (Murugiah and Sweeting).
            `"size-independent"`: Alpha is as likely to lie under 1, from 1 to 2, or over 2 (Vicentini and Jermyn).
        p_one: The chance of one cluster, for the two-statements rule (default: 0.34).
        p_many: The chance of at least K clusters, for the two-statements rule (default: 2 ln J and 0.15). Give `(k,
            p)`.
        p_alpha: The chances of alpha under 1 and from 1 to 2, for the size-independent rule (default: a third
            each). Give `(p1, p2)`.
        p_weight: The chances that the weight exceeds each of two thresholds, as the whole belief. Give `(t1, p1,
            t2, p2)`.
        method: How to fit the belief (default: moments for a mean, kl for a distribution, statements otherwise).
            `"moments"`: The Gamma that gives the count exactly this mean and variance.
            `"closed-form"`: The Gamma from a closed-form approximation to those moments.
            `"fixed"`: The fixed alpha that gives the count this mean.
            `"kl"`: The Gamma whose count is nearest to the belief in Kullback-Leibler divergence.
            `"statements"`: The Gamma that makes two statements exactly true.
        at_most: A bound on the chance that the weight exceeds the threshold.
        aim: A value for that chance, to trade off against the count.
        aim_quantile: A value for a quantile of the weight, to trade off against the count. Give `(level, value)`.
        aim_mean: A value for the mean of the weight, to trade off against the count.
        lambda_: The count's share of the trade-off, above 0 and at most 1 (default: the largest that meets
            `tolerate`).
        tolerate: What the aimed-at value may be at most, when lambda is to be chosen (default: 0.4).
        threshold: The share of the population past which a cluster dominates (default: 0.5).
        weight: The weight that is bounded or aimed at (default: largest).
            `"largest"`: The biggest of all the sticks.
            `"first"`: The first stick: the weight of the cluster that a random unit belongs to.
    """
    return run_prior("prior", locals(), {})


def elicit(
    units: int,
    *,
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
    alpha: float | None = None,
    alpha_prior: Prior | AlphaPrior | None = None,
    clusters: float | None = None,
    variance: float | None = None,
    cv: float | None = None,
    confidence: Literal["low", "medium", "high"] | None = None,
    between: Numbers | None = None,
    coverage: float | None = None,
    pmf: float | Numbers | None = None,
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
    weight: Literal["largest", "first"] | None = None,
    all_methods: bool = False,
    trade_off: bool = False,
) -> Prior:
    """Turn a belief about the clusters into a prior on alpha.

    Give one belief: `clusters`, `between`, `pmf`, `chi_square`, `uniform`, `rule` or `p_weight`.

    Args:
        units: The number of people, sites or studies.
        versus: Another prior to put beside it, written as for `alpha_prior` or as fixed:ALPHA. One or a list.
        paragraph: Print a paragraph for a methods section.
        code: Print the prior for Stan, NIMBLE, JAGS and PyMC, with a truncation level.
        truncation_error: The error that the truncation level allows (default: 0.001).
        given_clusters: Describe the clusters' sizes, given that there are this many.
        finite_mixture: Compare with a mixture of finite mixtures that has this mean number of components.
        components: The prior on its number of components (default: geometric).
            `"geometric"`: Geometric on 1, 2, ...
            `"poisson"`: One more than a Poisson.
        dirichlet: The parameter of its symmetric Dirichlet weights (default: 1).
        out: Write report.html, prior.json and the tables into this folder.
        force: Replace those files if they exist.
        alpha: A fixed alpha.
        alpha_prior: `(shape, rate)` of a Gamma, `"stirling-gamma:A,B"` or `"jeffreys"` (default: `(1, 3)`).
        clusters: The number of clusters that you expect among the units.
        variance: The variance of that number.
        cv: Its coefficient of variation, instead.
        confidence: How sure you are of it, instead (default: medium).
            `"low"`: The variance is 5 (mean - 1).
            `"medium"`: The variance is 2.5 (mean - 1).
            `"high"`: The variance is 1.5 (mean - 1).
        between: An interval for the number of clusters, both ends included. Give `(low, high)`.
        coverage: The chance of that interval (default: 0.8).
        pmf: The chances of 1, 2, 3, ... clusters.
        chi_square: The number of clusters is like a chi-square with these degrees of freedom.
        uniform: Every number of clusters up to this one is as likely.
        rule: A published rule.
            `"two-statements"`: P(K = 1) = 0.34 and P(K >= 2 ln J) = 0.15 (Murugiah and Sweeting).
            `"size-independent"`: Alpha is as likely to lie under 1, from 1 to 2, or over 2 (Vicentini and Jermyn).
        p_one: The chance of one cluster, for the two-statements rule (default: 0.34).
        p_many: The chance of at least K clusters, for the two-statements rule (default: 2 ln J and 0.15). Give `(k,
            p)`.
        p_alpha: The chances of alpha under 1 and from 1 to 2, for the size-independent rule (default: a third
            each). Give `(p1, p2)`.
        p_weight: The chances that the weight exceeds each of two thresholds, as the whole belief. Give `(t1, p1,
            t2, p2)`.
        method: How to fit the belief (default: moments for a mean, kl for a distribution, statements otherwise).
            `"moments"`: The Gamma that gives the count exactly this mean and variance.
            `"closed-form"`: The Gamma from a closed-form approximation to those moments.
            `"fixed"`: The fixed alpha that gives the count this mean.
            `"kl"`: The Gamma whose count is nearest to the belief in Kullback-Leibler divergence.
            `"statements"`: The Gamma that makes two statements exactly true.
        at_most: A bound on the chance that the weight exceeds the threshold.
        aim: A value for that chance, to trade off against the count.
        aim_quantile: A value for a quantile of the weight, to trade off against the count. Give `(level, value)`.
        aim_mean: A value for the mean of the weight, to trade off against the count.
        lambda_: The count's share of the trade-off, above 0 and at most 1 (default: the largest that meets
            `tolerate`).
        tolerate: What the aimed-at value may be at most, when lambda is to be chosen (default: 0.4).
        threshold: The share of the population past which a cluster dominates (default: 0.5).
        weight: The weight that is bounded or aimed at (default: largest).
            `"largest"`: The biggest of all the sticks.
            `"first"`: The first stick: the weight of the cluster that a random unit belongs to.
        all_methods: Put every method that can fit the belief side by side.
        trade_off: Show the whole trade-off between the count and the weight (aimed at 0.25 if there is no second
            anchor).
    """
    return run_prior("elicit", locals(), {})


def irt(
    data: Data,
    *,
    id: Column | None = None,
    missing: Codes | None = None,
    decimal: Literal["point", "comma"] | None = None,
    sheet: str | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
    items: Names | None = None,
    exclude: Names | None = None,
    wrong: Codes | None = None,
    frequency: Column | None = None,
    item_column: Column | None = None,
    response_column: Column | None = None,
    repeats: Literal["first", "last"] | None = None,
    key: Data | None = None,
    categories: Codes | None = None,
    reverse: Names | None = None,
    model: Data | None = None,
    trait: str | None = None,
    scale: Notation | None = None,
    identify: Literal["items", "draws", "ability"] | None = None,
    difficulty_prior: Numbers | None = None,
    slope_prior: Numbers | None = None,
    guessing_prior: Numbers | None = None,
    guessing: float | None = None,
    dif: bool = False,
    anchor: Data | None = None,
    group: Column | None = None,
    covariates: Terms | None = None,
    sampling_weights: Column | None = None,
    replicate_weights: str | None = None,
    replicate_factor: float | None = None,
    coefficient_prior: Numbers | None = None,
    population: Literal["dpm", "normal", "dp", "mfm"] | None = None,
    base: Numbers | None = None,
    finite_mixture: float | None = None,
    components: Literal["geometric", "poisson"] | None = None,
    dirichlet: float | None = None,
    alpha: float | None = None,
    alpha_prior: Prior | AlphaPrior | None = None,
    clusters: float | None = None,
    variance: float | None = None,
    cv: float | None = None,
    confidence: Literal["low", "medium", "high"] | None = None,
    between: Numbers | None = None,
    coverage: float | None = None,
    pmf: float | Numbers | None = None,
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
    weight: Literal["largest", "first"] | None = None,
    chains: int | None = None,
    seed: int | None = None,
    draws: int | None = None,
    max_draws: int | None = None,
    threads: int | None = None,
    cut: float | Numbers | None = None,
    top: float | None = None,
    plausible_values: int | None = None,
    out: Path | None = None,
    force: bool = False,
    prior: Prior | None = None,
    progress: bool | None = None,
) -> Fit:
    """Fit an item response model to the answers to a test.

    The data have one row per person, or one row per answer. A column of categories is read by its labels, never by
    its internal codes.

    Args:
        data: A data frame, an array, a dictionary of columns, or the path of a file.
        id: The column that identifies each unit, or several with commas between them (default: recognised by its
            name). Give its name, its position or its values.
        missing: Codes that mean no value, beside an empty cell, NA, NaN and a full stop.
        decimal: The decimal mark, where numbers such as 1,234 leave it in doubt.
            `"point"`: 1.5.
            `"comma"`: 1,5.
        sheet: The sheet of a workbook that has several.
        delimiter: The character between cells, "tab", or "space" for any run of spaces (default: detected).
        encoding: The text's encoding, such as windows-1252 (default: detected).
        items: The items to use: names, patterns with * and ?, or positions such as @5-9 (default: every column but
            the identifier).
        exclude: Columns or items to leave out: names, patterns with * and ?, or positions.
        wrong: Codes to score as wrong, or as the lowest category.
        frequency: The column that says how many people gave each row's answers (default: freq, frequency, count or
            n). Give its name, its position or its values.
        item_column: With one row per answer, the column that names the item (default: item or question). Give its
            name, its position or its values.
        response_column: With one row per answer, the column of answers (default: resp, response, score or answer).
            Give its name, its position or its values.
        repeats: Which to keep of a person's repeated rows, or of repeated answers to an item (default: stop).
            `"first"`: The one nearest the top of the table.
            `"last"`: The one nearest the bottom.
        key: The right answers to raw responses: in the items' order, by item, as a table or a file.
        categories: Every item's codes or labels, from lowest to highest (default: `(0, 1)`, or found from the
            data).
        reverse: Items whose codes run the other way: names, or patterns with * and ?.
        model: The item model: rasch, 2pl, 3pl, pcm, rsm, gpcm or grm. Or one for each set of items, as in
            3pl:MC*,gpcm:CR*, or a table of item and model (default: rasch).
        trait: What the test measures, for the report (default: ability).
        scale: The reported scale: standard, items, or the population's MEAN,SD (default: items for rasch and pcm,
            else standard).
        identify: What fixes the scale in the model (default: items for rasch and pcm, draws for the others).
            `"items"`: Difficulties and log slopes sum to zero in the model.
            `"draws"`: The model is unconstrained, and each draw is rescaled so that difficulties and log slopes sum
            to zero.
            `"ability"`: Ability is standard normal.
        difficulty_prior: Normal prior on each difficulty or threshold (default: nearly flat over the usual range).
            Give `(mean, variance)`.
        slope_prior: Normal prior on each log slope (default: a Gamma on the slope, which lets it come near zero).
            Give `(mean, variance)`.
        guessing_prior: Beta prior on each chance of guessing (default: `(4, 12)`). Give `(a, b)`.
        guessing: Fix each chance of guessing at this value.
        dif: Let items differ between groups, and anchored items drift from their known values.
        anchor: Items whose parameters are known: an earlier run, its items.csv, or a table from mirt or TAM.
        group: Give each level of this column a population of its own. Give its name, its position or its values.
        covariates: Regress ability on these terms, as on the right side of an R formula.
        sampling_weights: The column of a survey's weights. Give its name, its position or its values.
        replicate_weights: The columns of its replicate weights, as a pattern with * and ?.
        replicate_factor: What turns the replicates' sum of squares into a variance (default: found from the
            weights).
        coefficient_prior: One normal prior for every coefficient, in logits or on the anchors' scale (default:
            wide, and scaled to each covariate). Give `(mean, variance)`.
        population: The family of the population (default: `"dpm"`).
            `"dpm"`: A Dirichlet-process mixture of normals.
            `"normal"`: One normal.
            `"dp"`: A Dirichlet process: the units of a cluster share one exact value (effects only).
            `"mfm"`: A mixture of normals with a prior on their number.
        base: A fixed base measure, normal times inverse gamma, in the data's units. Give `(mean, variance, shape,
            scale)`.
        finite_mixture: With population mfm, the prior mean of the number of components (default: 3, or as clusters
            implies).
        components: The prior on that number (default: geometric).
            `"geometric"`: Geometric on 1, 2, ...
            `"poisson"`: One more than a Poisson.
        dirichlet: The parameter of the components' symmetric Dirichlet weights (default: 1).
        alpha: A fixed alpha.
        alpha_prior: `(shape, rate)` of a Gamma, `"stirling-gamma:A,B"` or `"jeffreys"` (default: `(1, 3)`).
        clusters: The number of clusters that you expect among the units.
        variance: The variance of that number.
        cv: Its coefficient of variation, instead.
        confidence: How sure you are of it, instead (default: medium).
            `"low"`: The variance is 5 (mean - 1).
            `"medium"`: The variance is 2.5 (mean - 1).
            `"high"`: The variance is 1.5 (mean - 1).
        between: An interval for the number of clusters, both ends included. Give `(low, high)`.
        coverage: The chance of that interval (default: 0.8).
        pmf: The chances of 1, 2, 3, ... clusters.
        chi_square: The number of clusters is like a chi-square with these degrees of freedom.
        uniform: Every number of clusters up to this one is as likely.
        rule: A published rule.
            `"two-statements"`: P(K = 1) = 0.34 and P(K >= 2 ln J) = 0.15 (Murugiah and Sweeting).
            `"size-independent"`: Alpha is as likely to lie under 1, from 1 to 2, or over 2 (Vicentini and Jermyn).
        p_one: The chance of one cluster, for the two-statements rule (default: 0.34).
        p_many: The chance of at least K clusters, for the two-statements rule (default: 2 ln J and 0.15). Give `(k,
            p)`.
        p_alpha: The chances of alpha under 1 and from 1 to 2, for the size-independent rule (default: a third
            each). Give `(p1, p2)`.
        p_weight: The chances that the weight exceeds each of two thresholds, as the whole belief. Give `(t1, p1,
            t2, p2)`.
        method: How to fit the belief (default: moments for a mean, kl for a distribution, statements otherwise).
            `"moments"`: The Gamma that gives the count exactly this mean and variance.
            `"closed-form"`: The Gamma from a closed-form approximation to those moments.
            `"fixed"`: The fixed alpha that gives the count this mean.
            `"kl"`: The Gamma whose count is nearest to the belief in Kullback-Leibler divergence.
            `"statements"`: The Gamma that makes two statements exactly true.
        at_most: A bound on the chance that the weight exceeds the threshold.
        aim: A value for that chance, to trade off against the count.
        aim_quantile: A value for a quantile of the weight, to trade off against the count. Give `(level, value)`.
        aim_mean: A value for the mean of the weight, to trade off against the count.
        lambda_: The count's share of the trade-off, above 0 and at most 1 (default: the largest that meets
            `tolerate`).
        tolerate: What the aimed-at value may be at most, when lambda is to be chosen (default: 0.4).
        threshold: The share of the population past which a cluster dominates (default: 0.5).
        weight: The weight that is bounded or aimed at (default: largest).
            `"largest"`: The biggest of all the sticks.
            `"first"`: The first stick: the weight of the cluster that a random unit belongs to.
        chains: Chains (default: 4).
        seed: The seed (default: fresh, and recorded).
        draws: Draws per chain (default: until converged).
        max_draws: Draws per chain after which a run that has not converged gives up (default: 20000).
        threads: Threads (default: one per core). The draws do not depend on it.
        cut: Give each unit's chance of lying above this value, and the share of the population that does. Several
            values make bands (default: 0, or the mean of the scale).
        top: Give each unit's chance of being in this top percentage of the units (default: 10).
        plausible_values: Plausible values to draw for each unit (default: 0).
        out: The run folder.
        force: Replace an earlier run in that folder.
        prior: A prior that was elicited or described earlier, in place of `alpha_prior`.
        progress: Whether to show progress (default: in an interactive session).
    """
    return run_fit("irt", locals(), {
        "column": ["id", "frequency", "item_column", "response_column", "group", "sampling_weights"],
        "columns": ["items", "exclude", "reverse"],
        "formula": ["covariates"],
        "table": ["data", "anchor"],
    })


def effects(
    data: Data,
    *,
    id: Column | None = None,
    missing: Codes | None = None,
    decimal: Literal["point", "comma"] | None = None,
    sheet: str | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
    estimate: Column | None = None,
    se: Column | None = None,
    vi: Column | None = None,
    events: Column | None = None,
    trials: Column | None = None,
    exposure: Column | None = None,
    expected: Column | None = None,
    offset: Column | None = None,
    lower: Column | None = None,
    upper: Column | None = None,
    measure: Literal["or", "rr", "rd", "irr", "smd", "md", "zcor"] | None = None,
    arms: Names | None = None,
    cells: Names | None = None,
    correlation: Column | None = None,
    sample_size: Column | None = None,
    covariates: Terms | None = None,
    group: Column | None = None,
    unit: Column | None = None,
    independent: bool = False,
    coefficient_prior: Numbers | None = None,
    heterogeneity_prior: float | None = None,
    population: Literal["dpm", "normal", "dp", "mfm"] | None = None,
    base: Numbers | None = None,
    finite_mixture: float | None = None,
    components: Literal["geometric", "poisson"] | None = None,
    dirichlet: float | None = None,
    alpha: float | None = None,
    alpha_prior: Prior | AlphaPrior | None = None,
    clusters: float | None = None,
    variance: float | None = None,
    cv: float | None = None,
    confidence: Literal["low", "medium", "high"] | None = None,
    between: Numbers | None = None,
    coverage: float | None = None,
    pmf: float | Numbers | None = None,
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
    weight: Literal["largest", "first"] | None = None,
    chains: int | None = None,
    seed: int | None = None,
    draws: int | None = None,
    max_draws: int | None = None,
    threads: int | None = None,
    cut: float | Numbers | None = None,
    top: float | None = None,
    plausible_values: int | None = None,
    out: Path | None = None,
    force: bool = False,
    transform: Literal["exp", "logistic", "tanh", "none"] | None = None,
    level: float | None = None,
    order: Literal["input", "effect", "precision"] | None = None,
    unit_draws: int | None = None,
    co_clustering: bool = False,
    prior: Prior | None = None,
    progress: bool | None = None,
) -> Fit:
    """Fit the effects of sites or studies, from estimates or counts.

    The data are estimates with their standard errors or variances, or counts of events. They may be a table, or
    vectors as in `effects(yi, vi=vi)`.

    Args:
        data: A data frame, an array, a dictionary of columns, or the path of a file.
        id: The column that identifies each unit, or several with commas between them (default: recognised by its
            name). Give its name, its position or its values.
        missing: Codes that mean no value, beside an empty cell, NA, NaN and a full stop.
        decimal: The decimal mark, where numbers such as 1,234 leave it in doubt.
            `"point"`: 1.5.
            `"comma"`: 1,5.
        sheet: The sheet of a workbook that has several.
        delimiter: The character between cells, "tab", or "space" for any run of spaces (default: detected).
        encoding: The text's encoding, such as windows-1252 (default: detected).
        estimate: The column of estimates (default: yi, TE, estimate, tau_hat, tau, effect or y). Give its name, its
            position or its values.
        se: The column of standard errors (default: sei, se, seTE, std.error or, beside y, sigma). Give its name,
            its position or its values.
        vi: The column of sampling variances (default: vi or variance). Give its name, its position or its values.
        events: The column of counts of events (default: xi, events or observed). Give its name, its position or its
            values.
        trials: The column of trials (default: ni, trials or n). Give its name, its position or its values.
        exposure: The column of exposures (default: ti or exposure). Give its name, its position or its values.
        expected: The column of expected events, for ratios of observed to expected (default: expected). Give its
            name, its position or its values.
        offset: The column of a known part of each row's predictor, such as the log odds that its case mix predicts.
            Give its name, its position or its values.
        lower: The column of the lower ends of 95% intervals, in place of standard errors (default: lower, ci.lb and
            the like). Give its name, its position or its values.
        upper: The column of their upper ends. Give its name, its position or its values.
        measure: The effect to take from two arms or from correlations (default: or, irr, smd or zcor, as the
            columns suggest).
            `"or"`: Odds ratio; counts have the exact conditional likelihood.
            `"rr"`: Risk ratio.
            `"rd"`: Risk difference.
            `"irr"`: Incidence rate ratio; counts have the exact conditional likelihood.
            `"smd"`: Standardised mean difference (Hedges' g).
            `"md"`: Mean difference.
            `"zcor"`: Correlation, pooled as Fisher's z.
        arms: The treated arm's columns and then the control's: events and size, events and time, or mean, SD and
            size.
        cells: The columns of a two-by-two table: the treated with an event and without, and then the controls.
        correlation: The column of correlations (default: ri, r, cor or correlation). Give its name, its position or
            its values.
        sample_size: The column of their sample sizes (default: ni or n). Give its name, its position or its values.
        covariates: Covariates, as the right side of an R formula: +, :, *, factor() and log().
        group: The column of subgroups, each of which gets a population of its own. Give its name, its position or
            its values.
        unit: The column, or several, whose value the rows of one unit share (default: a study or site that
            repeats). Give its name, its position or its values.
        independent: Take every row as a unit of its own, even where studies repeat.
        coefficient_prior: One normal prior for every coefficient, in the data's units (default: wide, and scaled to
            each covariate). Give `(mean, variance)`.
        heterogeneity_prior: The scale of a half-normal prior on the population's spread (default: wide, and scaled
            to the data).
        population: The family of the population (default: `"dpm"`).
            `"dpm"`: A Dirichlet-process mixture of normals.
            `"normal"`: One normal.
            `"dp"`: A Dirichlet process: the units of a cluster share one exact value (effects only).
            `"mfm"`: A mixture of normals with a prior on their number.
        base: A fixed base measure, normal times inverse gamma, in the data's units. Give `(mean, variance, shape,
            scale)`.
        finite_mixture: With population mfm, the prior mean of the number of components (default: 3, or as clusters
            implies).
        components: The prior on that number (default: geometric).
            `"geometric"`: Geometric on 1, 2, ...
            `"poisson"`: One more than a Poisson.
        dirichlet: The parameter of the components' symmetric Dirichlet weights (default: 1).
        alpha: A fixed alpha.
        alpha_prior: `(shape, rate)` of a Gamma, `"stirling-gamma:A,B"` or `"jeffreys"` (default: `(1, 3)`).
        clusters: The number of clusters that you expect among the units.
        variance: The variance of that number.
        cv: Its coefficient of variation, instead.
        confidence: How sure you are of it, instead (default: medium).
            `"low"`: The variance is 5 (mean - 1).
            `"medium"`: The variance is 2.5 (mean - 1).
            `"high"`: The variance is 1.5 (mean - 1).
        between: An interval for the number of clusters, both ends included. Give `(low, high)`.
        coverage: The chance of that interval (default: 0.8).
        pmf: The chances of 1, 2, 3, ... clusters.
        chi_square: The number of clusters is like a chi-square with these degrees of freedom.
        uniform: Every number of clusters up to this one is as likely.
        rule: A published rule.
            `"two-statements"`: P(K = 1) = 0.34 and P(K >= 2 ln J) = 0.15 (Murugiah and Sweeting).
            `"size-independent"`: Alpha is as likely to lie under 1, from 1 to 2, or over 2 (Vicentini and Jermyn).
        p_one: The chance of one cluster, for the two-statements rule (default: 0.34).
        p_many: The chance of at least K clusters, for the two-statements rule (default: 2 ln J and 0.15). Give `(k,
            p)`.
        p_alpha: The chances of alpha under 1 and from 1 to 2, for the size-independent rule (default: a third
            each). Give `(p1, p2)`.
        p_weight: The chances that the weight exceeds each of two thresholds, as the whole belief. Give `(t1, p1,
            t2, p2)`.
        method: How to fit the belief (default: moments for a mean, kl for a distribution, statements otherwise).
            `"moments"`: The Gamma that gives the count exactly this mean and variance.
            `"closed-form"`: The Gamma from a closed-form approximation to those moments.
            `"fixed"`: The fixed alpha that gives the count this mean.
            `"kl"`: The Gamma whose count is nearest to the belief in Kullback-Leibler divergence.
            `"statements"`: The Gamma that makes two statements exactly true.
        at_most: A bound on the chance that the weight exceeds the threshold.
        aim: A value for that chance, to trade off against the count.
        aim_quantile: A value for a quantile of the weight, to trade off against the count. Give `(level, value)`.
        aim_mean: A value for the mean of the weight, to trade off against the count.
        lambda_: The count's share of the trade-off, above 0 and at most 1 (default: the largest that meets
            `tolerate`).
        tolerate: What the aimed-at value may be at most, when lambda is to be chosen (default: 0.4).
        threshold: The share of the population past which a cluster dominates (default: 0.5).
        weight: The weight that is bounded or aimed at (default: largest).
            `"largest"`: The biggest of all the sticks.
            `"first"`: The first stick: the weight of the cluster that a random unit belongs to.
        chains: Chains (default: 4).
        seed: The seed (default: fresh, and recorded).
        draws: Draws per chain (default: until converged).
        max_draws: Draws per chain after which a run that has not converged gives up (default: 20000).
        threads: Threads (default: one per core). The draws do not depend on it.
        cut: Give each unit's chance of lying above this value, and the share of the population that does. Several
            values make bands (default: 0, or the mean of the scale).
        top: Give each unit's chance of being in this top percentage of the units (default: 10).
        plausible_values: Plausible values to draw for each unit (default: 0).
        out: The run folder.
        force: Replace an earlier run in that folder.
        transform: The scale of the summary, the figures and the cut (default: the natural one, where the measure is
            known).
            `"exp"`: From logs to ratios or rates.
            `"logistic"`: From log odds to proportions.
            `"tanh"`: From Fisher's z to correlations.
            `"none"`: The scale that is modelled.
        level: The level of the intervals (default: 95).
        order: The order of the forest plot (default: input).
            `"input"`: As in the table.
            `"effect"`: From the lowest posterior mean.
            `"precision"`: From the most precise.
        unit_draws: Joint draws of every unit's effect to keep in the table unit_draws (default: 0).
        co_clustering: Work out which units cluster together (default: for up to 1000 units).
        prior: A prior that was elicited or described earlier, in place of `alpha_prior`.
        progress: Whether to show progress (default: in an interactive session).
    """
    return run_fit("effects", locals(), {
        "column": ["id", "estimate", "se", "vi", "events", "trials", "exposure", "expected", "offset", "lower",
            "upper", "correlation", "sample_size", "group", "unit"],
        "columns": ["arms", "cells"],
        "formula": ["covariates"],
        "table": ["data"],
    })


def mixed(
    data: Data,
    formula: Terms,
    *,
    family: Literal["gaussian", "binomial", "poisson"] | None = None,
    residual_by: Column | None = None,
    id: Column | None = None,
    missing: Codes | None = None,
    decimal: Literal["point", "comma"] | None = None,
    sheet: str | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
    coefficient_prior: Numbers | None = None,
    heterogeneity_prior: float | None = None,
    population: Literal["dpm", "normal", "dp", "mfm"] | None = None,
    base: Numbers | None = None,
    finite_mixture: float | None = None,
    components: Literal["geometric", "poisson"] | None = None,
    dirichlet: float | None = None,
    alpha: float | None = None,
    alpha_prior: Prior | AlphaPrior | None = None,
    clusters: float | None = None,
    variance: float | None = None,
    cv: float | None = None,
    confidence: Literal["low", "medium", "high"] | None = None,
    between: Numbers | None = None,
    coverage: float | None = None,
    pmf: float | Numbers | None = None,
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
    weight: Literal["largest", "first"] | None = None,
    chains: int | None = None,
    seed: int | None = None,
    draws: int | None = None,
    max_draws: int | None = None,
    threads: int | None = None,
    cut: float | Numbers | None = None,
    top: float | None = None,
    plausible_values: int | None = None,
    out: Path | None = None,
    force: bool = False,
    transform: Literal["exp", "logistic", "tanh", "none"] | None = None,
    level: float | None = None,
    order: Literal["input", "effect", "precision"] | None = None,
    unit_draws: int | None = None,
    co_clustering: bool = False,
    prior: Prior | None = None,
    progress: bool | None = None,
) -> Fit:
    """Fit a mixed model or a multisite trial to a row for each person or visit.

    The formula may come first and the data second, as in lme4.

    Args:
        data: A data frame, an array, a dictionary of columns, or the path of a file.
        formula: The model in lme4's notation, with one term that varies by unit: (1 | patient), or (0 + treated |
            site).
        family: The law of the outcome (default: gaussian).
            `"gaussian"`: Normal about the predictor.
            `"binomial"`: Events out of trials, or a binary outcome; the predictor is the log odds.
            `"poisson"`: Counts; the predictor is the log rate.
        residual_by: Give a Gaussian outcome a residual spread for each level of this column, such as a trial's
            arms. Give its name, its position or its values.
        id: The column that identifies each unit, or several with commas between them (default: recognised by its
            name). Give its name, its position or its values.
        missing: Codes that mean no value, beside an empty cell, NA, NaN and a full stop.
        decimal: The decimal mark, where numbers such as 1,234 leave it in doubt.
            `"point"`: 1.5.
            `"comma"`: 1,5.
        sheet: The sheet of a workbook that has several.
        delimiter: The character between cells, "tab", or "space" for any run of spaces (default: detected).
        encoding: The text's encoding, such as windows-1252 (default: detected).
        coefficient_prior: One normal prior for every coefficient, in the data's units (default: wide, and scaled to
            each covariate). Give `(mean, variance)`.
        heterogeneity_prior: The scale of a half-normal prior on the population's spread (default: wide, and scaled
            to the data).
        population: The family of the population (default: `"dpm"`).
            `"dpm"`: A Dirichlet-process mixture of normals.
            `"normal"`: One normal.
            `"dp"`: A Dirichlet process: the units of a cluster share one exact value (effects only).
            `"mfm"`: A mixture of normals with a prior on their number.
        base: A fixed base measure, normal times inverse gamma, in the data's units. Give `(mean, variance, shape,
            scale)`.
        finite_mixture: With population mfm, the prior mean of the number of components (default: 3, or as clusters
            implies).
        components: The prior on that number (default: geometric).
            `"geometric"`: Geometric on 1, 2, ...
            `"poisson"`: One more than a Poisson.
        dirichlet: The parameter of the components' symmetric Dirichlet weights (default: 1).
        alpha: A fixed alpha.
        alpha_prior: `(shape, rate)` of a Gamma, `"stirling-gamma:A,B"` or `"jeffreys"` (default: `(1, 3)`).
        clusters: The number of clusters that you expect among the units.
        variance: The variance of that number.
        cv: Its coefficient of variation, instead.
        confidence: How sure you are of it, instead (default: medium).
            `"low"`: The variance is 5 (mean - 1).
            `"medium"`: The variance is 2.5 (mean - 1).
            `"high"`: The variance is 1.5 (mean - 1).
        between: An interval for the number of clusters, both ends included. Give `(low, high)`.
        coverage: The chance of that interval (default: 0.8).
        pmf: The chances of 1, 2, 3, ... clusters.
        chi_square: The number of clusters is like a chi-square with these degrees of freedom.
        uniform: Every number of clusters up to this one is as likely.
        rule: A published rule.
            `"two-statements"`: P(K = 1) = 0.34 and P(K >= 2 ln J) = 0.15 (Murugiah and Sweeting).
            `"size-independent"`: Alpha is as likely to lie under 1, from 1 to 2, or over 2 (Vicentini and Jermyn).
        p_one: The chance of one cluster, for the two-statements rule (default: 0.34).
        p_many: The chance of at least K clusters, for the two-statements rule (default: 2 ln J and 0.15). Give `(k,
            p)`.
        p_alpha: The chances of alpha under 1 and from 1 to 2, for the size-independent rule (default: a third
            each). Give `(p1, p2)`.
        p_weight: The chances that the weight exceeds each of two thresholds, as the whole belief. Give `(t1, p1,
            t2, p2)`.
        method: How to fit the belief (default: moments for a mean, kl for a distribution, statements otherwise).
            `"moments"`: The Gamma that gives the count exactly this mean and variance.
            `"closed-form"`: The Gamma from a closed-form approximation to those moments.
            `"fixed"`: The fixed alpha that gives the count this mean.
            `"kl"`: The Gamma whose count is nearest to the belief in Kullback-Leibler divergence.
            `"statements"`: The Gamma that makes two statements exactly true.
        at_most: A bound on the chance that the weight exceeds the threshold.
        aim: A value for that chance, to trade off against the count.
        aim_quantile: A value for a quantile of the weight, to trade off against the count. Give `(level, value)`.
        aim_mean: A value for the mean of the weight, to trade off against the count.
        lambda_: The count's share of the trade-off, above 0 and at most 1 (default: the largest that meets
            `tolerate`).
        tolerate: What the aimed-at value may be at most, when lambda is to be chosen (default: 0.4).
        threshold: The share of the population past which a cluster dominates (default: 0.5).
        weight: The weight that is bounded or aimed at (default: largest).
            `"largest"`: The biggest of all the sticks.
            `"first"`: The first stick: the weight of the cluster that a random unit belongs to.
        chains: Chains (default: 4).
        seed: The seed (default: fresh, and recorded).
        draws: Draws per chain (default: until converged).
        max_draws: Draws per chain after which a run that has not converged gives up (default: 20000).
        threads: Threads (default: one per core). The draws do not depend on it.
        cut: Give each unit's chance of lying above this value, and the share of the population that does. Several
            values make bands (default: 0, or the mean of the scale).
        top: Give each unit's chance of being in this top percentage of the units (default: 10).
        plausible_values: Plausible values to draw for each unit (default: 0).
        out: The run folder.
        force: Replace an earlier run in that folder.
        transform: The scale of the summary, the figures and the cut (default: the natural one, where the measure is
            known).
            `"exp"`: From logs to ratios or rates.
            `"logistic"`: From log odds to proportions.
            `"tanh"`: From Fisher's z to correlations.
            `"none"`: The scale that is modelled.
        level: The level of the intervals (default: 95).
        order: The order of the forest plot (default: input).
            `"input"`: As in the table.
            `"effect"`: From the lowest posterior mean.
            `"precision"`: From the most precise.
        unit_draws: Joint draws of every unit's effect to keep in the table unit_draws (default: 0).
        co_clustering: Work out which units cluster together.
        prior: A prior that was elicited or described earlier, in place of `alpha_prior`.
        progress: Whether to show progress (default: in an interactive session).
    """
    return run_fit("mixed", locals(), {
        "column": ["residual_by", "id"],
        "formula": ["formula"],
        "table": ["data"],
    })


def density(
    data: Data,
    *,
    id: Column | None = None,
    missing: Codes | None = None,
    decimal: Literal["point", "comma"] | None = None,
    sheet: str | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
    column: Column | None = None,
    group: Column | None = None,
    population: Literal["dpm", "normal", "dp", "mfm"] | None = None,
    base: Numbers | None = None,
    finite_mixture: float | None = None,
    components: Literal["geometric", "poisson"] | None = None,
    dirichlet: float | None = None,
    alpha: float | None = None,
    alpha_prior: Prior | AlphaPrior | None = None,
    clusters: float | None = None,
    variance: float | None = None,
    cv: float | None = None,
    confidence: Literal["low", "medium", "high"] | None = None,
    between: Numbers | None = None,
    coverage: float | None = None,
    pmf: float | Numbers | None = None,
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
    weight: Literal["largest", "first"] | None = None,
    chains: int | None = None,
    seed: int | None = None,
    draws: int | None = None,
    max_draws: int | None = None,
    threads: int | None = None,
    cut: float | Numbers | None = None,
    top: float | None = None,
    plausible_values: int | None = None,
    out: Path | None = None,
    force: bool = False,
    co_clustering: bool = False,
    prior: Prior | None = None,
    progress: bool | None = None,
) -> Fit:
    """Estimate the density of one column of values.

    Args:
        data: A data frame, an array, a dictionary of columns, or the path of a file.
        id: The column that identifies each unit, or several with commas between them (default: recognised by its
            name). Give its name, its position or its values.
        missing: Codes that mean no value, beside an empty cell, NA, NaN and a full stop.
        decimal: The decimal mark, where numbers such as 1,234 leave it in doubt.
            `"point"`: 1.5.
            `"comma"`: 1,5.
        sheet: The sheet of a workbook that has several.
        delimiter: The character between cells, "tab", or "space" for any run of spaces (default: detected).
        encoding: The text's encoding, such as windows-1252 (default: detected).
        column: The column of values (default: the only one with numbers). Give its name, its position or its
            values.
        group: The column of groups, each of which gets a population of its own. Give its name, its position or its
            values.
        population: The family of the population (default: `"dpm"`).
            `"dpm"`: A Dirichlet-process mixture of normals.
            `"normal"`: One normal.
            `"dp"`: A Dirichlet process: the units of a cluster share one exact value (effects only).
            `"mfm"`: A mixture of normals with a prior on their number.
        base: A fixed base measure, normal times inverse gamma, in the data's units. Give `(mean, variance, shape,
            scale)`.
        finite_mixture: With population mfm, the prior mean of the number of components (default: 3, or as clusters
            implies).
        components: The prior on that number (default: geometric).
            `"geometric"`: Geometric on 1, 2, ...
            `"poisson"`: One more than a Poisson.
        dirichlet: The parameter of the components' symmetric Dirichlet weights (default: 1).
        alpha: A fixed alpha.
        alpha_prior: `(shape, rate)` of a Gamma, `"stirling-gamma:A,B"` or `"jeffreys"` (default: `(1, 3)`).
        clusters: The number of clusters that you expect among the units.
        variance: The variance of that number.
        cv: Its coefficient of variation, instead.
        confidence: How sure you are of it, instead (default: medium).
            `"low"`: The variance is 5 (mean - 1).
            `"medium"`: The variance is 2.5 (mean - 1).
            `"high"`: The variance is 1.5 (mean - 1).
        between: An interval for the number of clusters, both ends included. Give `(low, high)`.
        coverage: The chance of that interval (default: 0.8).
        pmf: The chances of 1, 2, 3, ... clusters.
        chi_square: The number of clusters is like a chi-square with these degrees of freedom.
        uniform: Every number of clusters up to this one is as likely.
        rule: A published rule.
            `"two-statements"`: P(K = 1) = 0.34 and P(K >= 2 ln J) = 0.15 (Murugiah and Sweeting).
            `"size-independent"`: Alpha is as likely to lie under 1, from 1 to 2, or over 2 (Vicentini and Jermyn).
        p_one: The chance of one cluster, for the two-statements rule (default: 0.34).
        p_many: The chance of at least K clusters, for the two-statements rule (default: 2 ln J and 0.15). Give `(k,
            p)`.
        p_alpha: The chances of alpha under 1 and from 1 to 2, for the size-independent rule (default: a third
            each). Give `(p1, p2)`.
        p_weight: The chances that the weight exceeds each of two thresholds, as the whole belief. Give `(t1, p1,
            t2, p2)`.
        method: How to fit the belief (default: moments for a mean, kl for a distribution, statements otherwise).
            `"moments"`: The Gamma that gives the count exactly this mean and variance.
            `"closed-form"`: The Gamma from a closed-form approximation to those moments.
            `"fixed"`: The fixed alpha that gives the count this mean.
            `"kl"`: The Gamma whose count is nearest to the belief in Kullback-Leibler divergence.
            `"statements"`: The Gamma that makes two statements exactly true.
        at_most: A bound on the chance that the weight exceeds the threshold.
        aim: A value for that chance, to trade off against the count.
        aim_quantile: A value for a quantile of the weight, to trade off against the count. Give `(level, value)`.
        aim_mean: A value for the mean of the weight, to trade off against the count.
        lambda_: The count's share of the trade-off, above 0 and at most 1 (default: the largest that meets
            `tolerate`).
        tolerate: What the aimed-at value may be at most, when lambda is to be chosen (default: 0.4).
        threshold: The share of the population past which a cluster dominates (default: 0.5).
        weight: The weight that is bounded or aimed at (default: largest).
            `"largest"`: The biggest of all the sticks.
            `"first"`: The first stick: the weight of the cluster that a random unit belongs to.
        chains: Chains (default: 4).
        seed: The seed (default: fresh, and recorded).
        draws: Draws per chain (default: until converged).
        max_draws: Draws per chain after which a run that has not converged gives up (default: 20000).
        threads: Threads (default: one per core). The draws do not depend on it.
        cut: Give each unit's chance of lying above this value, and the share of the population that does. Several
            values make bands (default: 0, or the mean of the scale).
        top: Give each unit's chance of being in this top percentage of the units (default: 10).
        plausible_values: Plausible values to draw for each unit (default: 0).
        out: The run folder.
        force: Replace an earlier run in that folder.
        co_clustering: Work out which values cluster together.
        prior: A prior that was elicited or described earlier, in place of `alpha_prior`.
        progress: Whether to show progress (default: in an interactive session).
    """
    return run_fit("density", locals(), {
        "column": ["id", "column", "group"],
        "table": ["data"],
    })


def score(
    fit: Fit | Path,
    data: Data,
    *,
    id: Column | None = None,
    missing: Codes | None = None,
    decimal: Literal["point", "comma"] | None = None,
    sheet: str | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
    items: Names | None = None,
    exclude: Names | None = None,
    wrong: Codes | None = None,
    frequency: Column | None = None,
    item_column: Column | None = None,
    response_column: Column | None = None,
    repeats: Literal["first", "last"] | None = None,
    conditioned: bool = False,
    scale: Notation | None = None,
    model: Data | None = None,
    reference: Numbers | None = None,
    key: Data | None = None,
    categories: Codes | None = None,
    reverse: Names | None = None,
    score_table: Path | None = None,
    estimate: Column | None = None,
    se: Column | None = None,
    vi: Column | None = None,
    events: Column | None = None,
    trials: Column | None = None,
    exposure: Column | None = None,
    expected: Column | None = None,
    offset: Column | None = None,
    lower: Column | None = None,
    upper: Column | None = None,
    measure: Literal["or", "rr", "rd", "irr", "smd", "md", "zcor"] | None = None,
    arms: Names | None = None,
    cells: Names | None = None,
    correlation: Column | None = None,
    sample_size: Column | None = None,
    column: Column | None = None,
    cut: float | Numbers | None = None,
    top: float | None = None,
    plausible_values: int | None = None,
    out: Path | None = None,
    force: bool = False,
) -> "pd.DataFrame":
    """Estimate new units under the posterior of a run, or score people from a bank of items.

    The new units do not change the posterior. Items are matched by name.

    Args:
        fit: A fit, or the path of a run folder.
        data: A data frame, an array, a dictionary of columns, or the path of a file.
        id: The column that identifies each unit, or several with commas between them (default: recognised by its
            name). Give its name, its position or its values.
        missing: Codes that mean no value, beside an empty cell, NA, NaN and a full stop.
        decimal: The decimal mark, where numbers such as 1,234 leave it in doubt.
            `"point"`: 1.5.
            `"comma"`: 1,5.
        sheet: The sheet of a workbook that has several.
        delimiter: The character between cells, "tab", or "space" for any run of spaces (default: detected).
        encoding: The text's encoding, such as windows-1252 (default: detected).
        items: The items to use: names, patterns with * and ?, or positions such as @5-9 (default: every column but
            the identifier).
        exclude: Columns or items to leave out: names, patterns with * and ?, or positions.
        wrong: Codes to score as wrong, or as the lowest category.
        frequency: The column that says how many people gave each row's answers (default: freq, frequency, count or
            n). Give its name, its position or its values.
        item_column: With one row per answer, the column that names the item (default: item or question). Give its
            name, its position or its values.
        response_column: With one row per answer, the column of answers (default: resp, response, score or answer).
            Give its name, its position or its values.
        repeats: Which to keep of a person's repeated rows, or of repeated answers to an item (default: stop).
            `"first"`: The one nearest the top of the table.
            `"last"`: The one nearest the bottom.
        conditioned: Score people given their group and covariates, as a survey would (default: from their answers
            alone).
        scale: Another reported scale: standard, items, or the MEAN,SD of the run's population or of the reference.
        model: The model of the bank's items, or one for each set of them (default: as the bank shows).
        reference: The normal population behind the scores, on the bank's scale (default: `(0, 1)`). With a run, use
            its items as a bank. Give `(mean, sd)`.
        key: The right answers to raw responses: in the items' order, by item, as a table or a file.
        categories: The items' codes or labels, from lowest to highest (default: the bank's, or from 0 or 1 as the
            answers show).
        reverse: Items whose codes run the other way: names, or patterns with * and ?.
        score_table: Also write the table from total score to scale score, as CSV.
        estimate: The column of estimates (default: yi, TE, estimate, tau_hat, tau, effect or y). Give its name, its
            position or its values.
        se: The column of standard errors (default: sei, se, seTE, std.error or, beside y, sigma). Give its name,
            its position or its values.
        vi: The column of sampling variances (default: vi or variance). Give its name, its position or its values.
        events: The column of counts of events (default: xi, events or observed). Give its name, its position or its
            values.
        trials: The column of trials (default: ni, trials or n). Give its name, its position or its values.
        exposure: The column of exposures (default: ti or exposure). Give its name, its position or its values.
        expected: The column of expected events, for ratios of observed to expected (default: expected). Give its
            name, its position or its values.
        offset: The column of a known part of each row's predictor, such as the log odds that its case mix predicts.
            Give its name, its position or its values.
        lower: The column of the lower ends of 95% intervals, in place of standard errors (default: lower, ci.lb and
            the like). Give its name, its position or its values.
        upper: The column of their upper ends. Give its name, its position or its values.
        measure: The effect to take from two arms or from correlations (default: or, irr, smd or zcor, as the
            columns suggest).
            `"or"`: Odds ratio; counts have the exact conditional likelihood.
            `"rr"`: Risk ratio.
            `"rd"`: Risk difference.
            `"irr"`: Incidence rate ratio; counts have the exact conditional likelihood.
            `"smd"`: Standardised mean difference (Hedges' g).
            `"md"`: Mean difference.
            `"zcor"`: Correlation, pooled as Fisher's z.
        arms: The treated arm's columns and then the control's: events and size, events and time, or mean, SD and
            size.
        cells: The columns of a two-by-two table: the treated with an event and without, and then the controls.
        correlation: The column of correlations (default: ri, r, cor or correlation). Give its name, its position or
            its values.
        sample_size: The column of their sample sizes (default: ni or n). Give its name, its position or its values.
        column: The column of values. Give its name, its position or its values.
        cut: Give each unit's chance of lying above this value, and the share of the population that does. Several
            values make bands (default: 0, or the mean of the scale).
        top: Give each unit's chance of being in this top percentage of the units (default: 10).
        plausible_values: Plausible values to draw for each unit (default: 0).
        out: The CSV file to write.
        force: Replace that file if it exists.
    """
    return run_scores("score", locals(), {
        "column": ["id", "frequency", "item_column", "response_column", "estimate", "se", "vi", "events", "trials",
            "exposure", "expected", "offset", "lower", "upper", "correlation", "sample_size", "column"],
        "columns": ["items", "exclude", "reverse", "arms", "cells"],
        "table": ["data"],
    })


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
    """Add draws to a run, or finish one that was interrupted.

    The draws equal those of one longer run. `draws` and `max_draws` count those already made.

    Args:
        fit: A fit, or the path of a run folder.
        draws: Draws per chain (default: until converged).
        max_draws: Draws per chain after which a run that has not converged gives up (default: 20000).
        threads: Threads (default: one per core). The draws do not depend on it.
        out: A folder for the longer run (default: a run folder is updated in place, and a fit in memory is left as
            it is).
        force: Replace an earlier run in that folder.
        progress: Whether to show progress (default: in an interactive session).
    """
    return run_fit("resume", locals(), {})


def summary(
    fit: Fit | Path,
    *,
    cut: float | Numbers | None = None,
    top: float | None = None,
    plausible_values: int | None = None,
    scale: Notation | None = None,
    trait: str | None = None,
    transform: Literal["exp", "logistic", "tanh", "none"] | None = None,
    level: float | None = None,
    order: Literal["input", "effect", "precision"] | None = None,
    unit_draws: int | None = None,
    out: Path | None = None,
    force: bool = False,
) -> Fit:
    """Show the results of a run again, or save it with other options for its units.

    Args:
        fit: A fit, or the path of a run folder.
        cut: Give each unit's chance of lying above this value, and the share of the population that does. Several
            values make bands (default: 0, or the mean of the scale).
        top: Give each unit's chance of being in this top percentage of the units (default: 10).
        plausible_values: Plausible values to draw for each unit (default: 0).
        scale: For a test, another reported scale: standard, items, or the population's MEAN,SD. Cuts that you give
            are on it.
        trait: What the test measures, for the report.
        transform: The scale of the summary, the figures and the cut (default: the natural one, where the measure is
            known).
            `"exp"`: From logs to ratios or rates.
            `"logistic"`: From log odds to proportions.
            `"tanh"`: From Fisher's z to correlations.
            `"none"`: The scale that is modelled.
        level: The level of the intervals (default: 95).
        order: The order of the forest plot (default: input).
            `"input"`: As in the table.
            `"effect"`: From the lowest posterior mean.
            `"precision"`: From the most precise.
        unit_draws: Joint draws of every unit's effect to keep in the table unit_draws (default: 0).
        out: Save the run with these results in this folder.
        force: Replace an earlier run in that folder.
    """
    return run_fit("summary", locals(), {})


def report(
    fit: Fit | Path,
    out: Path | None = None,
    *,
    figures: Path | None = None,
    item: Names | None = None,
    force: bool = False,
) -> None:
    """Write the HTML report of a run again, or its figures as SVG.

    The page works offline, and holds the findings, the figures and a methods paragraph.

    Args:
        fit: A fit, or the path of a run folder.
        out: The HTML file to write.
        figures: Also save each figure as SVG, and its data as CSV, in this folder.
        item: Show only these items of a test, each with its curves, information and fit: names, or patterns with *
            and ?.
        force: Replace those files if they exist.
    """
    return run_report("report", locals(), {
        "columns": ["item"],
    })


def sensitivity(
    fit: Fit | Path,
    versus: Versus | None = None,
    *,
    distance: float | None = None,
    refit: Literal["auto", "always", "never"] | None = None,
    threads: int | None = None,
    out: Path | None = None,
    force: bool = False,
    alpha: float | None = None,
    alpha_prior: Prior | AlphaPrior | None = None,
    clusters: float | None = None,
    variance: float | None = None,
    cv: float | None = None,
    confidence: Literal["low", "medium", "high"] | None = None,
    between: Numbers | None = None,
    coverage: float | None = None,
    pmf: float | Numbers | None = None,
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
    weight: Literal["largest", "first"] | None = None,
    progress: bool | None = None,
) -> Result:
    """Show the results of a run under other priors on alpha.

    The overview is the table `sensitivity`.

    Args:
        fit: A fit, or the path of a run folder.
        versus: A prior to try: as for `alpha_prior`, fixed:ALPHA, mfm:MEAN, pitman-yor:DISCOUNT, or base, spread,
            items or coefficients with :POWER. One or a list (default: some of each).
        distance: The most by which the log density of a stick's breaks may differ, in the worst case (default:
            0.25).
        refit: When to run the sampler again (default: `"auto"`).
            `"auto"`: When the weights cannot be trusted.
            `"always"`: For every prior.
            `"never"`: For none.
        threads: Threads (default: one per core).
        out: Write the tables, a figure and a page into this folder.
        force: Replace those files if they exist.
        alpha: A fixed alpha.
        alpha_prior: `(shape, rate)` of a Gamma, `"stirling-gamma:A,B"` or `"jeffreys"` (default: `(1, 3)`).
        clusters: The number of clusters that you expect among the units.
        variance: The variance of that number.
        cv: Its coefficient of variation, instead.
        confidence: How sure you are of it, instead (default: medium).
            `"low"`: The variance is 5 (mean - 1).
            `"medium"`: The variance is 2.5 (mean - 1).
            `"high"`: The variance is 1.5 (mean - 1).
        between: An interval for the number of clusters, both ends included. Give `(low, high)`.
        coverage: The chance of that interval (default: 0.8).
        pmf: The chances of 1, 2, 3, ... clusters.
        chi_square: The number of clusters is like a chi-square with these degrees of freedom.
        uniform: Every number of clusters up to this one is as likely.
        rule: A published rule.
            `"two-statements"`: P(K = 1) = 0.34 and P(K >= 2 ln J) = 0.15 (Murugiah and Sweeting).
            `"size-independent"`: Alpha is as likely to lie under 1, from 1 to 2, or over 2 (Vicentini and Jermyn).
        p_one: The chance of one cluster, for the two-statements rule (default: 0.34).
        p_many: The chance of at least K clusters, for the two-statements rule (default: 2 ln J and 0.15). Give `(k,
            p)`.
        p_alpha: The chances of alpha under 1 and from 1 to 2, for the size-independent rule (default: a third
            each). Give `(p1, p2)`.
        p_weight: The chances that the weight exceeds each of two thresholds, as the whole belief. Give `(t1, p1,
            t2, p2)`.
        method: How to fit the belief (default: moments for a mean, kl for a distribution, statements otherwise).
            `"moments"`: The Gamma that gives the count exactly this mean and variance.
            `"closed-form"`: The Gamma from a closed-form approximation to those moments.
            `"fixed"`: The fixed alpha that gives the count this mean.
            `"kl"`: The Gamma whose count is nearest to the belief in Kullback-Leibler divergence.
            `"statements"`: The Gamma that makes two statements exactly true.
        at_most: A bound on the chance that the weight exceeds the threshold.
        aim: A value for that chance, to trade off against the count.
        aim_quantile: A value for a quantile of the weight, to trade off against the count. Give `(level, value)`.
        aim_mean: A value for the mean of the weight, to trade off against the count.
        lambda_: The count's share of the trade-off, above 0 and at most 1 (default: the largest that meets
            `tolerate`).
        tolerate: What the aimed-at value may be at most, when lambda is to be chosen (default: 0.4).
        threshold: The share of the population past which a cluster dominates (default: 0.5).
        weight: The weight that is bounded or aimed at (default: largest).
            `"largest"`: The biggest of all the sticks.
            `"first"`: The first stick: the weight of the cluster that a random unit belongs to.
        progress: Whether to show progress (default: in an interactive session).
    """
    return run_result("sensitivity", locals(), {})


def simulate(
    kind: Literal["irt", "effects", "mixed"] | None = None,
    *,
    units: int | None = None,
    shape: Notation | None = None,
    model: Literal["rasch", "2pl", "3pl", "pcm", "gpcm", "grm", "rsm"] | None = None,
    items: int | None = None,
    categories: int | None = None,
    reliability: float | None = None,
    reliability_by: Literal["error", "information"] | None = None,
    gap: float | None = None,
    coefficient: float | None = None,
    shift: float | None = None,
    mean: float | None = None,
    spread: float | None = None,
    site_size: float | None = None,
    size_cv: float | None = None,
    informativeness: float | None = None,
    family: Literal["gaussian", "binomial", "poisson"] | None = None,
    seed: int | None = None,
    out: Path | None = None,
    force: bool = False,
) -> Result:
    """Simulate a test or a multisite trial, with its truth.

    The tables are `data`, `truth` and, for a test, `true_items`.

    Args:
        kind: What to simulate (default: `"irt"`).
            `"irt"`: People's answers to a test.
            `"effects"`: The estimated effects at the sites of a trial.
            `"mixed"`: The people at the sites of a trial, a row each.
        units: People or sites (default: 500 people, or 50 sites).
        shape: The population: normal, skewed, skewed-left, bimodal, trimodal, heavy-tailed, uniform, floor,
            ceiling, or mixture:WEIGHT,MEAN,VARIANCE/WEIGHT,MEAN,VARIANCE/... (default: `"normal"`).
        model: The item model (default: rasch).
            `"rasch"`: Right or wrong, with a difficulty.
            `"2pl"`: Right or wrong, with a difficulty and a slope.
            `"3pl"`: Right or wrong, with a difficulty, a slope and a chance of guessing.
            `"pcm"`: Ordered categories: partial credit.
            `"gpcm"`: Ordered categories: generalised partial credit.
            `"grm"`: Ordered categories: graded response.
            `"rsm"`: Ordered categories: rating scale, whose items share their steps.
        items: The test's length (default: what the reliability needs, or 25).
        categories: Categories of each item, in the ordinal models (default: 4).
        reliability: The reliability to reach, by the length and a common factor on the slopes.
        reliability_by: Its definition (default: error).
            `"error"`: From the mean error variance: s2 / (s2 + E(1 / I)).
            `"information"`: From the mean information: s2 E(I) / (s2 E(I) + 1).
        gap: Make two groups: a standard normal one, and one of the given shape that lies this much higher.
        coefficient: Add a standard normal covariate with this coefficient.
        shift: Make every fifth item this many logits harder in the second group.
        mean: The mean effect (default: 0, or a given mixture's own).
        spread: The standard deviation of the effects (default: 0.25, or a given mixture's own).
        site_size: The mean number of people at a site (default: 80).
        size_cv: The coefficient of variation of the sites' sizes (default: 0.5).
        informativeness: The informativeness index to reach, by the spread or, if that is given, by the sites'
            sizes.
        family: For mixed, the law of the outcome (default: gaussian).
            `"gaussian"`: Normal about the predictor.
            `"binomial"`: Events out of trials, or a binary outcome; the predictor is the log odds.
            `"poisson"`: Counts; the predictor is the log rate.
        seed: The seed (default: fresh, and recorded).
        out: The folder for data.csv, truth.csv, true_items.csv and simulation.json.
        force: Replace those files if they exist.
    """
    return run_result("simulate", locals(), {})


def study(
    plan: Path | Mapping[str, Any],
    *,
    out: Path | None = None,
    threads: int | None = None,
    shard: Notation | None = None,
    merge: Paths | None = None,
    force: bool = False,
    executor: "Executor | Client | None" = None,
    progress: bool | None = None,
) -> Result:
    """Run a simulation study from a plan.

    The tables are `results`, `summary` and `ratios`, the same whatever runs the fits.

    Args:
        plan: A TOML file, or the same tables by name.
        out: The folder for the results. Finished fits are kept there, and are not run again.
        threads: Threads (default: one per core). The results do not depend on it.
        shard: Run only part I of N, with I from 1.
        merge: Take the finished fits from these folders of the same study.
        force: Replace results in the folder that are not of this plan.
        executor: A Dask client or any `concurrent.futures` executor, to run the fits (default: this process's
            threads).
        progress: Whether to show progress (default: in an interactive session).
    """
    return run_study("study", locals(), {})
