summary.sb_fit <- function(object, ...) {
  chkDots(...)
  object$summary
}

summary.sb_result <- function(object, ...) {
  if (is.null(object[["summary"]])) object else object$summary
}

nobs.sb_fit <- function(object, ...) as.integer(finished(object)$unit_count)

finished <- function(fit) {
  if (!isTRUE(fit[["finished"]])) refuse("this fit was interrupted; finish it with sb_resume()")
  fit
}

coef.sb_fit <- function(object, what = NULL, ...) {
  chkDots(...)
  present <- intersect(c("coefficients", "items", "units"), names(finished(object)))
  what <- if (is.null(what)) present[1] else match.arg(what, c("coefficients", "items", "units"))
  if (!what %in% present) refuse("this fit has no ", what)
  table <- object[[what]]
  if (what == "coefficients") return(stats::setNames(table$mean, table$term))
  if (what == "units") return(stats::setNames(table$pm, as.character(table$id)))
  means <- as.matrix(table[grep("^(difficulty|discrimination|guessing|threshold_[0-9]+)$", names(table))])
  rownames(means) <- table$item
  means
}

PARAMETERS <- "^(coefficient|difficulty|threshold|discrimination|guessing|population_mean|population_sd|residual_sd)(\\[|$)"

# The draws of every variable. Any coefficients come first, with the intercept among them.
variable_draws <- function(fit) {
  draws <- finished(fit)$draws[grep("^[^.]", names(fit$draws))]
  if (is.null(fit[["coefficients"]])) return(draws)
  terms <- run_on_fit("terms", list(fit = fit))$tables$terms
  names(terms) <- sprintf("coefficient[%s]", names(terms))
  list2DF(c(terms, draws[!names(draws) %in% names(terms)]))
}

# The draws of some variables, as a matrix in which a coefficient goes by its term. By default they are the
# coefficients if there are any, and otherwise the items with the population's mean and spread.
parameter_draws <- function(draws, parm = NULL) {
  variables <- names(draws)
  terms <- sub("^coefficient\\[(.*)\\]$", "\\1", variables)
  usual <- if (any(terms != variables)) which(terms != variables) else grep(PARAMETERS, variables)
  at <- if (is.null(parm)) usual else if (is.character(parm)) match(parm, variables) else usual[parm]
  if (is.character(parm)) at <- ifelse(parm %in% terms[usual], usual[match(parm, terms[usual])], at)
  if (anyNA(at)) refuse("this fit has no variable ", parm[is.na(at)][1], "; summary() lists those that it has")
  structure(as.matrix(draws[variables[at]]), dimnames = list(NULL, terms[at]))
}

confint.sb_fit <- function(object, parm, level = 0.95, ...) {
  chkDots(...)
  intervals(parameter_draws(variable_draws(object), if (!missing(parm)) parm), level)
}

intervals <- function(draws, level) {
  if (!is.numeric(level) || !isTRUE(level > 0 & level < 1)) refuse("the level must lie strictly between 0 and 1")
  chances <- c(1 - level, 1 + level) / 2
  ends <- t(apply(draws, 2, stats::quantile, chances))
  colnames(ends) <- paste(format(100 * chances, trim = TRUE, digits = 3), "%")
  ends
}

vcov.sb_fit <- function(object, parm = NULL, ...) {
  chkDots(...)
  stats::cov(parameter_draws(variable_draws(object), parm))
}

as_draws.sb_fit <- function(x, ...) posterior::as_draws_df(x$draws)
