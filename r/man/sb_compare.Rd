\name{sb_compare}
\alias{sb_compare}
\title{Compare fits}
\usage{
sb_compare(...)
}
\arguments{
\item{...}{Two or more fits or run folders. Their names, if any, label them.}
}
\value{
A list with the data frame \code{comparison}, best first, and the \code{findings} in words.
}
\description{
Ranks fits to the same data by how well they predict a new unit: PSIS leave-one-unit-out and WAIC, with the unit's
latent value integrated out.
}
\examples{
test <- sb_simulate(units = 200, items = 12, shape = "bimodal", seed = 1)$data
sb_compare(dp = sb_irt(test, seed = 1), normal = sb_irt(test, population = "normal", seed = 1))
}
