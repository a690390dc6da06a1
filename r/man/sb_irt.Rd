% Generated from the Rust options by `cargo run --example packages`. Do not edit.
\name{sb_irt}
\alias{sb_irt}
\title{Fit an item response model to the answers to a test}
\description{
Fit an item response model to the answers to a test. The data have one row per person, or one row per answer. A
column of categories is read by its labels, never by its internal codes.
}
\usage{
sb_irt(data, model = NULL, identify = NULL, key = NULL, categories = NULL,
  reverse = NULL, anchor = NULL, ..., id = NULL, missing = NULL, decimal = NULL,
  sheet = NULL, delimiter = NULL, encoding = NULL, items = NULL, exclude = NULL,
  wrong = NULL, frequency = NULL, item_column = NULL, response_column = NULL,
  repeats = NULL, trait = NULL, scale = NULL, difficulty_prior = NULL,
  slope_prior = NULL, guessing_prior = NULL, guessing = NULL, dif = FALSE, group = NULL,
  covariates = NULL, sampling_weights = NULL, replicate_weights = NULL,
  replicate_factor = NULL, coefficient_prior = NULL, population = NULL, base = NULL,
  finite_mixture = NULL, components = NULL, dirichlet = NULL, alpha = NULL,
  alpha_prior = NULL, clusters = NULL, variance = NULL, cv = NULL, confidence = NULL,
  between = NULL, coverage = NULL, pmf = NULL, chi_square = NULL, uniform = NULL,
  rule = NULL, p_one = NULL, p_many = NULL, p_alpha = NULL, p_weight = NULL,
  method = NULL, at_most = NULL, aim = NULL, aim_quantile = NULL, aim_mean = NULL,
  lambda = NULL, tolerate = NULL, threshold = NULL, weight = NULL, chains = NULL,
  seed = NULL, draws = NULL, max_draws = NULL, threads = NULL, cut = NULL, top = NULL,
  plausible_values = NULL, out = NULL, force = FALSE, prior = NULL,
  progress = interactive())
}
\arguments{
\item{data}{A data frame, a matrix, a vector, a named list of columns, or the path of a file.}
\item{model}{The item model: rasch, 2pl, 3pl, pcm, rsm, gpcm or grm. Or one for each set of items, as in 3pl:MC*,gpcm:CR*, or a
table of item and model (default: rasch).}
\item{identify}{What fixes the scale in the model (default: items for rasch and pcm, draws for the others).\cr
\verb{"items"}: Difficulties and log slopes sum to zero in the model.\cr
\verb{"draws"}: The model is unconstrained, and each draw is rescaled so that difficulties and log slopes sum to
zero.\cr
\verb{"ability"}: Ability is standard normal.}
\item{key}{The right answers to raw responses: in the items' order, by item, as a table or a file.}
\item{categories}{Every item's codes or labels, from lowest to highest (default: \verb{c(0, 1)}, or found from the data).}
\item{reverse}{Items whose codes run the other way: names, or patterns with * and ?.}
\item{anchor}{Items whose parameters are known: an earlier run, its items.csv, or a table from mirt or TAM.}
\item{...}{Nothing. The arguments after these need their whole names.}
\item{id}{The column that identifies each unit, or several with commas between them (default: recognised by its name). Give
its name, bare or quoted, its position, or its values.}
\item{missing}{Codes that mean no value, beside an empty cell, NA, NaN and a full stop.}
\item{decimal}{The decimal mark, where numbers such as 1,234 leave it in doubt.\cr
\verb{"point"}: 1.5.\cr
\verb{"comma"}: 1,5.}
\item{sheet}{The sheet of a workbook that has several.}
\item{delimiter}{The character between cells, "tab", or "space" for any run of spaces (default: detected).}
\item{encoding}{The text's encoding, such as windows-1252 (default: detected).}
\item{items}{The items to use: names, patterns with * and ?, or positions such as @5-9 (default: every column but the
identifier).}
\item{exclude}{Columns or items to leave out: names, patterns with * and ?, or positions.}
\item{wrong}{Codes to score as wrong, or as the lowest category.}
\item{frequency}{The column that says how many people gave each row's answers (default: freq, frequency, count or n). Give its name,
bare or quoted, its position, or its values.}
\item{item_column}{With one row per answer, the column that names the item (default: item or question). Give its name, bare or quoted,
its position, or its values.}
\item{response_column}{With one row per answer, the column of answers (default: resp, response, score or answer). Give its name, bare or
quoted, its position, or its values.}
\item{repeats}{Which to keep of a person's repeated rows, or of repeated answers to an item (default: stop).\cr
\verb{"first"}: The one nearest the top of the table.\cr
\verb{"last"}: The one nearest the bottom.}
\item{trait}{What the test measures, for the report (default: ability).}
\item{scale}{The reported scale: standard, items, or the population's MEAN,SD (default: items for rasch and pcm, else standard).}
\item{difficulty_prior}{Normal prior on each difficulty or threshold (default: nearly flat over the usual range). Give \verb{c(mean,
variance)}.}
\item{slope_prior}{Normal prior on each log slope (default: a Gamma on the slope, which lets it come near zero). Give \verb{c(mean,
variance)}.}
\item{guessing_prior}{Beta prior on each chance of guessing (default: \verb{c(4, 12)}). Give \verb{c(a, b)}.}
\item{guessing}{Fix each chance of guessing at this value.}
\item{dif}{Let items differ between groups, and anchored items drift from their known values.}
\item{group}{Give each level of this column a population of its own. Give its name, bare or quoted, its position, or its values.}
\item{covariates}{Regress ability on these terms, as on the right side of an R formula. Give a formula, or its text.}
\item{sampling_weights}{The column of a survey's weights. Give its name, bare or quoted, its position, or its values.}
\item{replicate_weights}{The columns of its replicate weights, as a pattern with * and ?.}
\item{replicate_factor}{What turns the replicates' sum of squares into a variance (default: found from the weights).}
\item{coefficient_prior}{One normal prior for every coefficient, in logits or on the anchors' scale (default: wide, and scaled to each
covariate). Give \verb{c(mean, variance)}.}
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
\item{prior}{A prior that was elicited or described earlier, in place of \verb{alpha_prior}.}
\item{progress}{Whether to show progress (default: in an interactive session).}
}
\value{
A fit: see \link{sb_fit}.
}
\examples{
lsat <- read.csv(system.file("extdata", "lsat7.csv", package = "stickbreak"))
fit <- sb_irt(lsat, seed = 1)
fit
head(fit$units)
}
