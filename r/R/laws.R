#' The laws that a prior implies
#'
#' Density, distribution, quantile and random functions of the number of clusters, the concentration alpha, and the
#' largest or the first weight. They average over the prior on alpha. For a given alpha, use `sb_prior(units, alpha = )`.
#'
#' The log of a density or of a count's chance is exact far into the tails. So is the upper tail of a weight.
#'
#' @param x,q Values.
#' @param p Chances.
#' @param n The number of draws.
#' @param prior A result of [sb_prior()] or [sb_elicit()]. It carries the number of units.
#' @param weight The largest weight of the population, or the first: that of a random unit's cluster.
#' @param log Whether to give the log.
#' @param lower.tail If `FALSE`, the chance of more than `q`.
#' @return A numeric vector, with the names and dimensions of the first argument.
#' @examples
#' prior <- sb_prior(50, alpha_prior = c(1, 1))
#' dclusters(1:5, prior)
#' qclusters(c(0.05, 0.95), prior)
#' pweight(0.5, prior, lower.tail = FALSE)
#' ralpha(3, prior)
#' @name sb_laws
NULL

law_values <- function(quantity, prior, options, points = numeric()) {
  if (!inherits(prior, "sb_prior")) refuse("prior must come from sb_prior() or sb_elicit()")
  options <- c(list(quantity = quantity, units = prior$units, prior = prior), options)
  run_command("law", options, points = points)$tables$law$value
}

law_at <- function(points, quantity, prior, what) {
  if (!is.numeric(points) && !is.logical(points)) refuse("expected numbers, not ", class(points)[1])
  if (length(points) == 0) return(numeric())
  values <- law_values(quantity, prior, list("function" = what), as.double(points))
  values[is.na(values) & !is.na(points)] <- NaN
  attributes(values) <- attributes(points)[intersect(c("names", "dim", "dimnames"), names(attributes(points)))]
  values
}

law_draws <- function(n, quantity, prior) {
  law_values(quantity, prior, list(draws = if (length(n) == 1) n else length(n), seed = NULL))
}

#' @rdname sb_laws
#' @export
dclusters <- function(x, prior, log = FALSE) law_at(x, "clusters", prior, if (log) "log-density" else "density")

#' @rdname sb_laws
#' @export
pclusters <- function(q, prior, lower.tail = TRUE) law_at(q, "clusters", prior, if (lower.tail) "cdf" else "tail")

#' @rdname sb_laws
#' @export
qclusters <- function(p, prior) law_at(p, "clusters", prior, "quantile")

#' @rdname sb_laws
#' @export
rclusters <- function(n, prior) law_draws(n, "clusters", prior)

#' @rdname sb_laws
#' @export
dalpha <- function(x, prior, log = FALSE) law_at(x, "alpha", prior, if (log) "log-density" else "density")

#' @rdname sb_laws
#' @export
palpha <- function(q, prior, lower.tail = TRUE) law_at(q, "alpha", prior, if (lower.tail) "cdf" else "tail")

#' @rdname sb_laws
#' @export
qalpha <- function(p, prior) law_at(p, "alpha", prior, "quantile")

#' @rdname sb_laws
#' @export
ralpha <- function(n, prior) law_draws(n, "alpha", prior)

#' @rdname sb_laws
#' @export
dweight <- function(x, prior, weight = c("largest", "first"), log = FALSE) {
  law_at(x, match.arg(weight), prior, if (log) "log-density" else "density")
}

#' @rdname sb_laws
#' @export
pweight <- function(q, prior, weight = c("largest", "first"), lower.tail = TRUE) {
  law_at(q, match.arg(weight), prior, if (lower.tail) "cdf" else "tail")
}

#' @rdname sb_laws
#' @export
qweight <- function(p, prior, weight = c("largest", "first")) law_at(p, match.arg(weight), prior, "quantile")

#' @rdname sb_laws
#' @export
rweight <- function(n, prior, weight = c("largest", "first")) law_draws(n, match.arg(weight), prior)
