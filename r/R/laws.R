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

dclusters <- function(x, prior, log = FALSE) law_at(x, "clusters", prior, if (log) "log-density" else "density")

pclusters <- function(q, prior, lower.tail = TRUE) law_at(q, "clusters", prior, if (lower.tail) "cdf" else "tail")

qclusters <- function(p, prior) law_at(p, "clusters", prior, "quantile")

rclusters <- function(n, prior) law_draws(n, "clusters", prior)

dalpha <- function(x, prior, log = FALSE) law_at(x, "alpha", prior, if (log) "log-density" else "density")

palpha <- function(q, prior, lower.tail = TRUE) law_at(q, "alpha", prior, if (lower.tail) "cdf" else "tail")

qalpha <- function(p, prior) law_at(p, "alpha", prior, "quantile")

ralpha <- function(n, prior) law_draws(n, "alpha", prior)

dweight <- function(x, prior, weight = c("largest", "first"), log = FALSE) {
  law_at(x, match.arg(weight), prior, if (log) "log-density" else "density")
}

pweight <- function(q, prior, weight = c("largest", "first"), lower.tail = TRUE) {
  law_at(q, match.arg(weight), prior, if (lower.tail) "cdf" else "tail")
}

qweight <- function(p, prior, weight = c("largest", "first")) law_at(p, match.arg(weight), prior, "quantile")

rweight <- function(n, prior, weight = c("largest", "first")) law_draws(n, match.arg(weight), prior)
