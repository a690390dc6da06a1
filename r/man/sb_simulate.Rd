% Generated from the Rust options by `cargo run --example packages`. Do not edit.
\name{sb_simulate}
\alias{sb_simulate}
\title{Simulate a test or a multisite trial, with its truth}
\description{
Simulate a test or a multisite trial, with its truth. The tables are \verb{data}, \verb{truth} and, for a test,
\verb{true_items}.
}
\usage{
sb_simulate(kind = NULL, units = NULL, shape = NULL, model = NULL, items = NULL,
  categories = NULL, reliability = NULL, ..., reliability_by = NULL, gap = NULL,
  coefficient = NULL, shift = NULL, mean = NULL, spread = NULL, site_size = NULL,
  size_cv = NULL, informativeness = NULL, family = NULL, seed = NULL, out = NULL,
  force = FALSE)
}
\arguments{
\item{kind}{What to simulate (default: \verb{"irt"}).\cr
\verb{"irt"}: People's answers to a test.\cr
\verb{"effects"}: The estimated effects at the sites of a trial.\cr
\verb{"mixed"}: The people at the sites of a trial, a row each.}
\item{units}{People or sites (default: 500 people, or 50 sites).}
\item{shape}{The population: normal, skewed, skewed-left, bimodal, trimodal, heavy-tailed, uniform, floor, ceiling, or
mixture:WEIGHT,MEAN,VARIANCE/WEIGHT,MEAN,VARIANCE/... (default: \verb{"normal"}).}
\item{model}{The item model (default: rasch).\cr
\verb{"rasch"}: Right or wrong, with a difficulty.\cr
\verb{"2pl"}: Right or wrong, with a difficulty and a slope.\cr
\verb{"3pl"}: Right or wrong, with a difficulty, a slope and a chance of guessing.\cr
\verb{"pcm"}: Ordered categories: partial credit.\cr
\verb{"gpcm"}: Ordered categories: generalised partial credit.\cr
\verb{"grm"}: Ordered categories: graded response.\cr
\verb{"rsm"}: Ordered categories: rating scale, whose items share their steps.}
\item{items}{The test's length (default: what the reliability needs, or 25).}
\item{categories}{Categories of each item, in the ordinal models (default: 4).}
\item{reliability}{The reliability to reach, by the length and a common factor on the slopes.}
\item{...}{Nothing. The arguments after these need their whole names.}
\item{reliability_by}{Its definition (default: error).\cr
\verb{"error"}: From the mean error variance: s2 / (s2 + E(1 / I)).\cr
\verb{"information"}: From the mean information: s2 E(I) / (s2 E(I) + 1).}
\item{gap}{Make two groups: a standard normal one, and one of the given shape that lies this much higher.}
\item{coefficient}{Add a standard normal covariate with this coefficient.}
\item{shift}{Make every fifth item this many logits harder in the second group.}
\item{mean}{The mean effect (default: 0, or a given mixture's own).}
\item{spread}{The standard deviation of the effects (default: 0.25, or a given mixture's own).}
\item{site_size}{The mean number of people at a site (default: 80).}
\item{size_cv}{The coefficient of variation of the sites' sizes (default: 0.5).}
\item{informativeness}{The informativeness index to reach, by the spread or, if that is given, by the sites' sizes.}
\item{family}{For mixed, the law of the outcome (default: gaussian).\cr
\verb{"gaussian"}: Normal about the predictor.\cr
\verb{"binomial"}: Events out of trials, or a binary outcome; the predictor is the log odds.\cr
\verb{"poisson"}: Counts; the predictor is the log rate.}
\item{seed}{The seed (default: from R's generator, so \verb{set.seed()} repeats the result).}
\item{out}{The folder for data.csv, truth.csv, true_items.csv and simulation.json.}
\item{force}{Replace those files if they exist.}
}
\value{
A list of data frames and single values, which prints as a summary.
}
\examples{
test <- sb_simulate(units = 200, shape = "skewed", reliability = 0.8, seed = 1)
test
head(test$truth)
}
