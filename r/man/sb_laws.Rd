\name{sb_laws}
\alias{sb_laws}
\alias{dclusters}
\alias{pclusters}
\alias{qclusters}
\alias{rclusters}
\alias{dalpha}
\alias{palpha}
\alias{qalpha}
\alias{ralpha}
\alias{dweight}
\alias{pweight}
\alias{qweight}
\alias{rweight}
\title{The laws that a prior implies}
\usage{
dclusters(x, prior, log = FALSE)

pclusters(q, prior, lower.tail = TRUE)

qclusters(p, prior)

rclusters(n, prior)

dalpha(x, prior, log = FALSE)

palpha(q, prior, lower.tail = TRUE)

qalpha(p, prior)

ralpha(n, prior)

dweight(x, prior, weight = c("largest", "first"), log = FALSE)

pweight(q, prior, weight = c("largest", "first"), lower.tail = TRUE)

qweight(p, prior, weight = c("largest", "first"))

rweight(n, prior, weight = c("largest", "first"))
}
\arguments{
\item{x, q}{Values.}

\item{prior}{A result of \code{\link[=sb_prior]{sb_prior()}} or \code{\link[=sb_elicit]{sb_elicit()}}. It carries the number of units.}

\item{log}{Whether to give the log.}

\item{lower.tail}{If \code{FALSE}, the chance of more than \code{q}.}

\item{p}{Chances.}

\item{n}{The number of draws.}

\item{weight}{The largest weight of the population, or the first: that of a random unit's cluster.}
}
\value{
A numeric vector, with the names and dimensions of the first argument.
}
\description{
Density, distribution, quantile and random functions of the number of clusters, the concentration alpha, and the
largest or the first weight. They average over the prior on alpha. For a given alpha, use \code{sb_prior(units, alpha = )}.
}
\details{
The log of a density or of a count's chance is exact far into the tails. So is the upper tail of a weight.
}
\examples{
prior <- sb_prior(50, alpha_prior = c(1, 1))
dclusters(1:5, prior)
qclusters(c(0.05, 0.95), prior)
pweight(0.5, prior, lower.tail = FALSE)
ralpha(3, prior)
}
