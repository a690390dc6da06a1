#' A fit and its methods
#'
#' A fit is a list. It survives `saveRDS()`, and [sb_save()] writes it as a run folder.
#'
#' | Element | Holds |
#' |---|---|
#' | `units` | One row per unit, in input order. Use `pm` for one unit, `gr` for their distribution, `rank` to order them. |
#' | `items` | One row per item, for a test |
#' | `summary` | One row per variable, with its interval and diagnostics |
#' | `draws` | One row per draw |
#' | `density` | The population's density, with its band |
#' | `clusters` | The prior and the posterior of the number of clusters |
#' | `checks` | The posterior predictive checks, with details in the elements that start with `check_` |
#' | `population` | Its centre, its spread and more, each with an interval |
#' | `converged`, `seed`, `reliability` | Single values |
#'
#' @param object,x A fit.
#' @param newdata New units, as for [sb_score()].
#' @param what `"items"` (the default for a test) or `"units"`.
#' @param ... For `predict()`, more arguments of [sb_score()]. Otherwise none.
#' @return
#' - `summary()`: the data frame of variables.
#' - `coef()`: posterior means, as a matrix of items by parameters or a named vector of units.
#' - `predict()`: a data frame of estimates, for the new units or else the fitted ones.
#' - `posterior::as_draws()`: a `draws_df`.
#' - `loo::loo()`: PSIS leave-one-unit-out with the latent value integrated out, which `loo::loo_compare()` takes.
#' @examples
#' fit <- sb_irt(sb_simulate(units = 100, items = 8, seed = 1)$data, seed = 1)
#' head(summary(fit))
#' coef(fit)
#' head(predict(fit))
#' if (requireNamespace("posterior")) posterior::as_draws(fit)
#' if (requireNamespace("loo")) loo::loo(fit)
#' @name sb_fit
NULL

#' @rdname sb_fit
#' @export
summary.sb_fit <- function(object, ...) {
  chkDots(...)
  object$summary
}

#' @export
summary.sb_result <- function(object, ...) {
  if (is.null(object[["summary"]])) object else object$summary
}

#' @rdname sb_fit
#' @importFrom stats coef
#' @export
coef.sb_fit <- function(object, what = if (is.null(object$items)) "units" else "items", ...) {
  chkDots(...)
  if (match.arg(what, c("items", "units")) == "units") return(stats::setNames(object$units$pm, object$units$id))
  items <- object$items
  if (is.null(items)) refuse("this fit has no items")
  means <- as.matrix(items[grep("^(difficulty|discrimination|guessing|threshold_[0-9]+)$", names(items))])
  rownames(means) <- items$item
  means
}

#' @rdname sb_fit
#' @importFrom stats predict
#' @export
predict.sb_fit <- function(object, newdata = NULL, ...) {
  if (!is.null(newdata)) return(sb_score(object, newdata, ...))
  if (...length() > 0) sb_summary(object, ...)$units else object$units
}

#' @rdname sb_fit
#' @exportS3Method posterior::as_draws
as_draws.sb_fit <- function(x, ...) posterior::as_draws_df(x$draws)

#' @rdname sb_fit
#' @exportS3Method loo::loo
loo.sb_fit <- function(x, ...) {
  chkDots(...)
  found <- new_result(run_on_fit("loo", list(fit = x)))
  units <- found$pointwise
  estimates <- rbind(elpd_loo = unlist(found$elpd_loo), p_loo = unlist(found$p_loo))
  estimates <- rbind(estimates, looic = estimates["elpd_loo", ] * c(-2, 2))
  colnames(estimates) <- c("Estimate", "SE")
  pointwise <- cbind(
    elpd_loo = units$elpd_loo, mcse_elpd_loo = NA, p_loo = units$p_loo, looic = -2 * units$elpd_loo,
    influence_pareto_k = units$pareto_k
  )
  diagnostics <- list(pareto_k = units$pareto_k, n_eff = rep(NA_real_, nrow(units)), unreliable = found$unreliable)
  structure(
    list(estimates = estimates, pointwise = pointwise, diagnostics = diagnostics),
    dims = c(found$draws, nrow(units)),
    class = c("sb_loo", "psis_loo", "importance_sampling_loo", "loo")
  )
}

#' @export
print.sb_loo <- function(x, digits = 1, ...) {
  cat(sprintf("Leave-one-unit-out, from %d draws of %d units.\n\n", attr(x, "dims")[1], attr(x, "dims")[2]))
  print(round(x$estimates, digits))
  cat(sprintf("\nUnits whose Pareto k makes them unreliable: %d.\n", x$diagnostics$unreliable))
  invisible(x)
}
