% Generated from the Rust options by `cargo run --example packages`. Do not edit.
\name{sb_summary}
\alias{sb_summary}
\title{Show the results of a run again, or save it with other options for its units}
\description{
Show the results of a run again, or save it with other options for its units.
}
\usage{
sb_summary(fit, cut = NULL, top = NULL, plausible_values = NULL, out = NULL,
  force = FALSE, ..., scale = NULL, trait = NULL, transform = NULL, level = NULL,
  order = NULL, unit_draws = NULL)
}
\arguments{
\item{fit}{A fit, or the path of a run folder.}
\item{cut}{Give each unit's chance of lying above this value, and the share of the population that does. Several values make
bands (default: 0, or the mean of the scale).}
\item{top}{Give each unit's chance of being in this top percentage of the units (default: 10).}
\item{plausible_values}{Plausible values to draw for each unit (default: 0).}
\item{out}{Save the run with these results in this folder.}
\item{force}{Replace an earlier run in that folder.}
\item{...}{Nothing. The arguments after these need their whole names.}
\item{scale}{For a test, another reported scale: standard, items, or the population's MEAN,SD. Cuts that you give are on it.}
\item{trait}{What the test measures, for the report.}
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
}
\value{
A fit: see \link{sb_fit}.
}
\examples{
fit <- sb_irt(sb_simulate(units = 100, items = 8, seed = 1)$data, seed = 1)
head(sb_summary(fit, cut = 1, plausible_values = 3)$units)
}
