% Generated from the Rust options by `cargo run --example packages`. Do not edit.
\name{sb_sensitivity}
\alias{sb_sensitivity}
\title{Show the results of a run under other priors on alpha}
\description{
Show the results of a run under other priors on alpha. The overview is the table \verb{sensitivity}.
}
\usage{
sb_sensitivity(fit, versus = NULL, refit = NULL, threads = NULL, out = NULL,
  force = FALSE, ..., distance = NULL, alpha = NULL, alpha_prior = NULL,
  clusters = NULL, variance = NULL, cv = NULL, confidence = NULL, between = NULL,
  coverage = NULL, pmf = NULL, chi_square = NULL, uniform = NULL, rule = NULL,
  p_one = NULL, p_many = NULL, p_alpha = NULL, p_weight = NULL, method = NULL,
  at_most = NULL, aim = NULL, aim_quantile = NULL, aim_mean = NULL, lambda = NULL,
  tolerate = NULL, threshold = NULL, weight = NULL, progress = interactive())
}
\arguments{
\item{fit}{A fit, or the path of a run folder.}
\item{versus}{A prior to try: as for \verb{alpha_prior}, fixed:ALPHA, mfm:MEAN, pitman-yor:DISCOUNT, or base, spread, items or
coefficients with :POWER. One or a list (default: some of each).}
\item{refit}{When to run the sampler again (default: \verb{"auto"}).\cr
\verb{"auto"}: When the weights cannot be trusted.\cr
\verb{"always"}: For every prior.\cr
\verb{"never"}: For none.}
\item{threads}{Threads (default: one per core).}
\item{out}{Write the tables, a figure and a page into this folder.}
\item{force}{Replace those files if they exist.}
\item{...}{Nothing. The arguments after these need their whole names.}
\item{distance}{The most by which the log density of a stick's breaks may differ, in the worst case (default: 0.25).}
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
\item{progress}{Whether to show progress (default: in an interactive session).}
}
\value{
A list of data frames and single values, which prints as a summary.
}
\examples{
fit <- sb_irt(sb_simulate(units = 100, items = 8, seed = 1)$data, seed = 1)
sb_sensitivity(fit, versus = list(c(1, 1), c(1, 10)))
}
