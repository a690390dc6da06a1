% Generated from the Rust options by `cargo run --example packages`. Do not edit.
\name{sb_resume}
\alias{sb_resume}
\title{Add draws to a run, or finish one that was interrupted}
\description{
Add draws to a run, or finish one that was interrupted. The draws equal those of one longer run. \verb{draws} and
\verb{max_draws} count those already made.
}
\usage{
sb_resume(fit, draws = NULL, max_draws = NULL, threads = NULL, out = NULL,
  force = FALSE, ..., progress = interactive())
}
\arguments{
\item{fit}{A fit, or the path of a run folder.}
\item{draws}{Draws per chain (default: until converged).}
\item{max_draws}{Draws per chain after which a run that has not converged gives up (default: 20000).}
\item{threads}{Threads (default: one per core). The draws do not depend on it.}
\item{out}{A folder for the longer run (default: a run folder is updated in place, and a fit in memory is left as it is).}
\item{force}{Replace an earlier run in that folder.}
\item{...}{Nothing. The arguments after these need their whole names.}
\item{progress}{Whether to show progress (default: in an interactive session).}
}
\value{
A fit: see \link{sb_fit}.
}
\examples{
fit <- sb_irt(sb_simulate(units = 100, items = 8, seed = 1)$data, seed = 1)
sb_resume(fit)$draws_per_chain
}
