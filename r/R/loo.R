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

print.sb_loo <- function(x, digits = 1, ...) {
  cat(sprintf("Leave-one-unit-out, from %d draws of %d units.\n\n", attr(x, "dims")[1], attr(x, "dims")[2]))
  print(round(x$estimates, digits))
  cat(sprintf("\nUnits whose Pareto k makes them unreliable: %d.\n", x$diagnostics$unreliable))
  invisible(x)
}

# With these degrees of freedom, AIC() is the leave-one-out information criterion.
logLik.sb_fit <- function(object, ...) {
  chkDots(...)
  found <- loo.sb_fit(object)$estimates[, "Estimate"]
  structure(found[["elpd_loo"]] + found[["p_loo"]], df = found[["p_loo"]], nobs = nobs(object), class = "logLik")
}
