% Generated from the Rust options by `cargo run --example packages`. Do not edit.
\name{sb_study}
\alias{sb_study}
\title{Run a simulation study from a plan}
\description{
Run a simulation study from a plan. The tables are \verb{results}, \verb{summary} and \verb{ratios}, the same
whatever runs the fits.
}
\usage{
sb_study(plan, out = NULL, threads = NULL, shard = NULL, merge = NULL, force = FALSE,
  ..., progress = interactive())
}
\arguments{
\item{plan}{A TOML file, or the same tables by name.}
\item{out}{The folder for the results. Finished fits are kept there, and are not run again.}
\item{threads}{Threads (default: one per core). The results do not depend on it.}
\item{shard}{Run only part I of N, with I from 1.}
\item{merge}{Take the finished fits from these folders of the same study.}
\item{force}{Replace results in the folder that are not of this plan.}
\item{...}{Nothing. The arguments after these need their whole names.}
\item{progress}{Whether to show progress (default: in an interactive session).}
}
\value{
A list of data frames and single values, which prints as a summary.
}
\examples{
plan <- list(
  seed = 1, replications = 2,
  design = list(units = 50, items = 10, shape = c("normal", "bimodal")),
  priors = list(normal = list(population = "normal"), dp = list(clusters = 3))
)
sb_study(plan)
}
