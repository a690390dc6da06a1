% Generated from the Rust options by `cargo run --example packages`. Do not edit.
\name{sb_effects}
\alias{sb_effects}
\title{Fit the effects of sites or studies, from estimates or counts}
\description{
Fit the effects of sites or studies, from estimates or counts. The data are estimates with their standard errors or
variances, or counts of events. They may be a table, vectors as in \verb{sb_effects(yi, vi = vi)}, a formula as in
\verb{sb_effects(yi ~ 1, vi = vi, data = d)}, or the result of metafor's \verb{escalc()} or \verb{rma()}.
}
\usage{
sb_effects(data, estimate = NULL, se = NULL, vi = NULL, events = NULL, trials = NULL,
  exposure = NULL, id = NULL, ..., missing = NULL, decimal = NULL, sheet = NULL,
  delimiter = NULL, encoding = NULL, expected = NULL, offset = NULL, lower = NULL,
  upper = NULL, measure = NULL, arms = NULL, cells = NULL, correlation = NULL,
  sample_size = NULL, covariates = NULL, group = NULL, unit = NULL, independent = FALSE,
  coefficient_prior = NULL, heterogeneity_prior = NULL, population = NULL, base = NULL,
  finite_mixture = NULL, components = NULL, dirichlet = NULL, alpha = NULL,
  alpha_prior = NULL, clusters = NULL, variance = NULL, cv = NULL, confidence = NULL,
  between = NULL, coverage = NULL, pmf = NULL, chi_square = NULL, uniform = NULL,
  rule = NULL, p_one = NULL, p_many = NULL, p_alpha = NULL, p_weight = NULL,
  method = NULL, at_most = NULL, aim = NULL, aim_quantile = NULL, aim_mean = NULL,
  lambda = NULL, tolerate = NULL, threshold = NULL, weight = NULL, chains = NULL,
  seed = NULL, draws = NULL, max_draws = NULL, threads = NULL, cut = NULL, top = NULL,
  plausible_values = NULL, out = NULL, force = FALSE, transform = NULL, level = NULL,
  order = NULL, unit_draws = NULL, co_clustering = FALSE, prior = NULL,
  progress = interactive())
}
\arguments{
\item{data}{A data frame, a matrix, a vector, a named list of columns, or the path of a file.}
\item{estimate}{The column of estimates (default: yi, TE, estimate, tau_hat, tau, effect or y). Give its name, bare or quoted, its
position, or its values.}
\item{se}{The column of standard errors (default: sei, se, seTE, std.error or, beside y, sigma). Give its name, bare or
quoted, its position, or its values.}
\item{vi}{The column of sampling variances (default: vi or variance). Give its name, bare or quoted, its position, or its
values.}
\item{events}{The column of counts of events (default: xi, events or observed). Give its name, bare or quoted, its position, or
its values.}
\item{trials}{The column of trials (default: ni, trials or n). Give its name, bare or quoted, its position, or its values.}
\item{exposure}{The column of exposures (default: ti or exposure). Give its name, bare or quoted, its position, or its values.}
\item{id}{The column that identifies each unit, or several with commas between them (default: recognised by its name). Give
its name, bare or quoted, its position, or its values.}
\item{...}{Nothing. The arguments after these need their whole names.}
\item{missing}{Codes that mean no value, beside an empty cell, NA, NaN and a full stop.}
\item{decimal}{The decimal mark, where numbers such as 1,234 leave it in doubt.\cr
\verb{"point"}: 1.5.\cr
\verb{"comma"}: 1,5.}
\item{sheet}{The sheet of a workbook that has several.}
\item{delimiter}{The character between cells, "tab", or "space" for any run of spaces (default: detected).}
\item{encoding}{The text's encoding, such as windows-1252 (default: detected).}
\item{expected}{The column of expected events, for ratios of observed to expected (default: expected). Give its name, bare or
quoted, its position, or its values.}
\item{offset}{The column of a known part of each row's predictor, such as the log odds that its case mix predicts. Give its name,
bare or quoted, its position, or its values.}
\item{lower}{The column of the lower ends of 95\% intervals, in place of standard errors (default: lower, ci.lb and the like).
Give its name, bare or quoted, its position, or its values.}
\item{upper}{The column of their upper ends. Give its name, bare or quoted, its position, or its values.}
\item{measure}{The effect to take from two arms or from correlations (default: or, irr, smd or zcor, as the columns suggest).\cr
\verb{"or"}: Odds ratio; counts have the exact conditional likelihood.\cr
\verb{"rr"}: Risk ratio.\cr
\verb{"rd"}: Risk difference.\cr
\verb{"irr"}: Incidence rate ratio; counts have the exact conditional likelihood.\cr
\verb{"smd"}: Standardised mean difference (Hedges' g).\cr
\verb{"md"}: Mean difference.\cr
\verb{"zcor"}: Correlation, pooled as Fisher's z.}
\item{arms}{The treated arm's columns and then the control's: events and size, events and time, or mean, SD and size.}
\item{cells}{The columns of a two-by-two table: the treated with an event and without, and then the controls.}
\item{correlation}{The column of correlations (default: ri, r, cor or correlation). Give its name, bare or quoted, its position, or its
values.}
\item{sample_size}{The column of their sample sizes (default: ni or n). Give its name, bare or quoted, its position, or its values.}
\item{covariates}{Covariates, as the right side of an R formula: +, :, *, factor() and log(). Give a formula, or its text.}
\item{group}{The column of subgroups, each of which gets a population of its own. Give its name, bare or quoted, its position, or
its values.}
\item{unit}{The column, or several, whose value the rows of one unit share (default: a study or site that repeats). Give its
name, bare or quoted, its position, or its values.}
\item{independent}{Take every row as a unit of its own, even where studies repeat.}
\item{coefficient_prior}{One normal prior for every coefficient, in the data's units (default: wide, and scaled to each covariate). Give
\verb{c(mean, variance)}.}
\item{heterogeneity_prior}{The scale of a half-normal prior on the population's spread (default: wide, and scaled to the data).}
\item{population}{The family of the population (default: \verb{"dpm"}).\cr
\verb{"dpm"}: A Dirichlet-process mixture of normals.\cr
\verb{"normal"}: One normal.\cr
\verb{"dp"}: A Dirichlet process: the units of a cluster share one exact value (effects only).\cr
\verb{"mfm"}: A mixture of normals with a prior on their number.}
\item{base}{A fixed base measure, normal times inverse gamma, in the data's units. Give \verb{c(mean, variance, shape, scale)}.}
\item{finite_mixture}{With population mfm, the prior mean of the number of components (default: 3, or as clusters implies).}
\item{components}{The prior on that number (default: geometric).\cr
\verb{"geometric"}: Geometric on 1, 2, ...\cr
\verb{"poisson"}: One more than a Poisson.}
\item{dirichlet}{The parameter of the components' symmetric Dirichlet weights (default: 1).}
\item{alpha}{A fixed alpha.}
\item{alpha_prior}{\verb{c(shape, rate)} of a Gamma, \verb{"stirling-gamma:A,B"} or \verb{"jeffreys"} (default: \verb{c(1, 3)}).}
\item{clusters}{The number of clusters that you expect among the units.}
\item{variance}{The variance of that number.}
\item{cv}{Its coefficient of variation, instead.}
\item{confidence}{How sure you are of it, instead (default: medium).\cr
\verb{"low"}: The variance is 5 (mean - 1).\cr
\verb{"medium"}: The variance is 2.5 (mean - 1).\cr
\verb{"high"}: The variance is 1.5 (mean - 1).}
\item{between}{An interval for the number of clusters, both ends included. Give \verb{c(low, high)}.}
\item{coverage}{The chance of that interval (default: 0.8).}
\item{pmf}{The chances of 1, 2, 3, ... clusters.}
\item{chi_square}{The number of clusters is like a chi-square with these degrees of freedom.}
\item{uniform}{Every number of clusters up to this one is as likely.}
\item{rule}{A published rule.\cr
\verb{"two-statements"}: P(K = 1) = 0.34 and P(K >= 2 ln J) = 0.15 (Murugiah and Sweeting).\cr
\verb{"size-independent"}: Alpha is as likely to lie under 1, from 1 to 2, or over 2 (Vicentini and Jermyn).}
\item{p_one}{The chance of one cluster, for the two-statements rule (default: 0.34).}
\item{p_many}{The chance of at least K clusters, for the two-statements rule (default: 2 ln J and 0.15). Give \verb{c(k, p)}.}
\item{p_alpha}{The chances of alpha under 1 and from 1 to 2, for the size-independent rule (default: a third each). Give
\verb{c(p1, p2)}.}
\item{p_weight}{The chances that the weight exceeds each of two thresholds, as the whole belief. Give \verb{c(t1, p1, t2, p2)}.}
\item{method}{How to fit the belief (default: moments for a mean, kl for a distribution, statements otherwise).\cr
\verb{"moments"}: The Gamma that gives the count exactly this mean and variance.\cr
\verb{"closed-form"}: The Gamma from a closed-form approximation to those moments.\cr
\verb{"fixed"}: The fixed alpha that gives the count this mean.\cr
\verb{"kl"}: The Gamma whose count is nearest to the belief in Kullback-Leibler divergence.\cr
\verb{"statements"}: The Gamma that makes two statements exactly true.}
\item{at_most}{A bound on the chance that the weight exceeds the threshold.}
\item{aim}{A value for that chance, to trade off against the count.}
\item{aim_quantile}{A value for a quantile of the weight, to trade off against the count. Give \verb{c(level, value)}.}
\item{aim_mean}{A value for the mean of the weight, to trade off against the count.}
\item{lambda}{The count's share of the trade-off, above 0 and at most 1 (default: the largest that meets \verb{tolerate}).}
\item{tolerate}{What the aimed-at value may be at most, when lambda is to be chosen (default: 0.4).}
\item{threshold}{The share of the population past which a cluster dominates (default: 0.5).}
\item{weight}{The weight that is bounded or aimed at (default: largest).\cr
\verb{"largest"}: The biggest of all the sticks.\cr
\verb{"first"}: The first stick: the weight of the cluster that a random unit belongs to.}
\item{chains}{Chains (default: 4).}
\item{seed}{The seed (default: from R's generator, so \verb{set.seed()} repeats the result).}
\item{draws}{Draws per chain (default: until converged).}
\item{max_draws}{Draws per chain after which a run that has not converged gives up (default: 20000).}
\item{threads}{Threads (default: one per core). The draws do not depend on it.}
\item{cut}{Give each unit's chance of lying above this value, and the share of the population that does. Several values make
bands (default: 0, or the mean of the scale).}
\item{top}{Give each unit's chance of being in this top percentage of the units (default: 10).}
\item{plausible_values}{Plausible values to draw for each unit (default: 0).}
\item{out}{The run folder.}
\item{force}{Replace an earlier run in that folder.}
\item{transform}{The scale of the summary, the figures and the cut (default: the natural one, where the measure is known).\cr
\verb{"exp"}: From logs to ratios or rates.\cr
\verb{"logistic"}: From log odds to proportions.\cr
\verb{"tanh"}: From Fisher's z to correlations.\cr
\verb{"none"}: The scale that is modelled.}
\item{level}{The level of the intervals (default: 95).}
\item{order}{The order of the forest plot (default: input).\cr
\verb{"input"}: As in the table.\cr
\verb{"effect"}: From the lowest posterior mean.\cr
\verb{"precision"}: From the most precise.}
\item{unit_draws}{Joint draws of every unit's effect to keep in the table unit_draws (default: 0).}
\item{co_clustering}{Work out which units cluster together (default: for up to 1000 units).}
\item{prior}{A prior that was elicited or described earlier, in place of \verb{alpha_prior}.}
\item{progress}{Whether to show progress (default: in an interactive session).}
}
\value{
A fit: see \link{sb_fit}.
}
\examples{
schools <- read.csv(system.file("extdata", "eight_schools.csv", package = "stickbreak"))
sb_effects(schools, seed = 1)
}
