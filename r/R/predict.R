# The rows of a Gaussian mixed model are values too, but they scatter about their units.
is_density <- function(fit) identical(fit[["kind"]], "values") && !any(startsWith(names(fit$draws), "residual_sd"))

predict.sb_fit <- function(object, newdata = NULL, ...) {
  if (is_density(object)) return(density_at(object, newdata, ...))
  if (!is.null(newdata)) return(sb_score(object, newdata, ...))
  if (...length() > 0) sb_summary(object, ...)$units else object$units
}

density_at <- function(fit, newdata, ...) {
  is_points <- is.numeric(newdata) && is.null(dim(newdata))
  if (is_points || is.null(newdata)) chkDots(...)
  # Scoring finds the column of values, each of which is its own estimate.
  points <- if (is_points) newdata else if (is.null(newdata)) fit$units$pm else sb_score(fit, newdata, ...)$pm
  list2DF(run_on_fit("density-at", list(fit = fit), points = as.double(points))$tables$density)
}

# A matrix of people by items for a test, and otherwise a vector.
shaped_as_data <- function(columns, rows, fit) {
  labels <- as.character(rows$id)
  if (is.null(fit[["items"]])) return(stats::setNames(columns[[1]], labels))
  matrix(unlist(columns, use.names = FALSE), length(labels), dimnames = list(labels, names(columns)))
}

expected <- function(fit, what) {
  tables <- run_on_fit("fitted", list(fit = fit))$tables
  shaped_as_data(tables[[what]], tables$rows, fit)
}

fitted.sb_fit <- function(object, ...) {
  chkDots(...)
  expected(object, "fitted")
}

residuals.sb_fit <- function(object, ...) {
  chkDots(...)
  expected(object, "residuals")
}

simulate.sb_fit <- function(object, nsim = 1, seed = NULL, ...) {
  chkDots(...)
  options <- with_seed(list(fit = object, nsim = nsim, seed = seed))
  tables <- run_on_fit("replicates", options)$tables
  replicates <- lapply(tables[-1], shaped_as_data, tables$rows, object)
  if (is.null(object[["items"]])) {
    replicates <- structure(lapply(replicates, unname), class = "data.frame",
                            row.names = make.unique(as.character(tables$rows$id)))
  }
  structure(replicates, seed = options$seed)
}
