\name{sb_fit}
\alias{sb_fit}
\alias{summary.sb_fit}
\alias{coef.sb_fit}
\alias{confint.sb_fit}
\alias{vcov.sb_fit}
\alias{nobs.sb_fit}
\alias{logLik.sb_fit}
\alias{predict.sb_fit}
\alias{fitted.sb_fit}
\alias{residuals.sb_fit}
\alias{simulate.sb_fit}
\alias{tidy.sb_fit}
\alias{glance.sb_fit}
\alias{augment.sb_fit}
\alias{as_draws.sb_fit}
\alias{loo.sb_fit}
\title{A fit and its methods}
\description{
A fit is a list. It survives \code{saveRDS()}, and \code{\link{sb_save}()} writes it as a run folder.
\describe{
\item{\code{units}}{One row per unit, in input order. Use \code{pm} for one unit, \code{gr} for their distribution, and
  \code{rank} to order them.}
\item{\code{items}}{One row per item, for a test.}
\item{\code{summary}}{One row per variable, with its interval and diagnostics.}
\item{\code{draws}}{One row per draw.}
\item{\code{density}}{The population's density, with its band.}
\item{\code{clusters}}{The prior and the posterior of the number of clusters.}
\item{\code{checks}}{The posterior predictive checks, with details in the elements that start with \code{check_}.}
\item{\code{population}}{Its centre, its spread and more, each with an interval.}
\item{\code{methods}}{The methods, as paragraphs for a paper.}
\item{\code{converged}, \code{seed}, \code{reliability}}{Single values.}
}
}
\usage{
\method{summary}{sb_fit}(object, ...)
\method{coef}{sb_fit}(object, what = NULL, ...)
\method{confint}{sb_fit}(object, parm, level = 0.95, ...)
\method{vcov}{sb_fit}(object, parm = NULL, ...)
\method{nobs}{sb_fit}(object, ...)
\method{logLik}{sb_fit}(object, ...)
\method{predict}{sb_fit}(object, newdata = NULL, ...)
\method{fitted}{sb_fit}(object, ...)
\method{residuals}{sb_fit}(object, ...)
\method{simulate}{sb_fit}(object, nsim = 1, seed = NULL, ...)
\method{tidy}{sb_fit}(x, conf.level = 0.95, ...)
\method{glance}{sb_fit}(x, ...)
\method{augment}{sb_fit}(x, data = NULL, ...)
\method{as_draws}{sb_fit}(x, ...)
\method{loo}{sb_fit}(x, ...)
}
\arguments{
\item{object, x}{A fit.}
\item{what}{\code{"coefficients"}, \code{"items"} or \code{"units"} (default: the first that the fit has).}
\item{parm}{Variables by name, or by position among the default ones: the coefficients if there are any, and otherwise
  the items with the population's mean and standard deviation.}
\item{level, conf.level}{The chance that an interval holds.}
\item{newdata}{New units, as for \code{\link{sb_score}()}. For a density, the points at which to give it.}
\item{nsim}{The number of replicates.}
\item{seed}{Their seed (default: from R's generator).}
\item{data}{The data that were fitted. Rows are matched by their identifiers or, failing that, by position.}
\item{...}{For \code{predict()}, more arguments of \code{\link{sb_score}()}. Otherwise none.}
}
\value{
\describe{
\item{\code{summary()}}{The data frame of variables.}
\item{\code{coef()}}{Posterior means, as a named vector or a matrix of items by parameters.}
\item{\code{confint()}, \code{vcov()}}{Equal-tailed posterior intervals, and the posterior covariance.}
\item{\code{nobs()}}{The number of units.}
\item{\code{logLik()}}{The log pointwise predictive density of the units, with the effective number of parameters as
  its degrees of freedom. \code{AIC()} is then the leave-one-out information criterion.}
\item{\code{predict()}}{A data frame of estimates, for the new units or else the fitted ones. For a density, its
  posterior mean and 95\% interval at each point.}
\item{\code{fitted()}, \code{residuals()}}{The expected answer, estimate or count at the posterior means of the latent
  value and the item, and the observed one less that. A test gives a matrix of people by items. A density gives its
  height at each value, and the normal quantile of the distribution function there.}
\item{\code{simulate()}}{The same units observed again, each time under one posterior draw: a data frame with a column
  for each replicate or, for a test, a list of matrices. A density gives fresh samples.}
\item{\code{tidy()}, \code{glance()}, \code{augment()}}{Data frames, for the generics that broom uses: a row for each
  parameter, one for the fit, and the data with each unit's estimate.}
\item{\code{posterior::as_draws()}}{A \code{draws_df}.}
\item{\code{loo::loo()}}{PSIS leave-one-unit-out with the latent value integrated out, which \code{loo::loo_compare()}
  takes.}
}
}
\examples{
fit <- sb_irt(sb_simulate(units = 100, items = 8, seed = 1)$data, seed = 1)
head(summary(fit))
coef(fit)
confint(fit, level = 0.9)
head(residuals(fit))
if (requireNamespace("generics")) generics::glance(fit)
if (requireNamespace("posterior")) posterior::as_draws(fit)
if (requireNamespace("loo")) loo::loo(fit)
}
