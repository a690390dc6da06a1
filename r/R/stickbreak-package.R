#' Dirichlet-process mixtures for tests, trials and samples
#'
#' [sb_elicit()] turns a belief about clusters into a prior. [sb_irt()], [sb_effects()] and [sb_density()] return a
#' fit, whose tables are data frames: see [sb_fit]. An argument left at `NULL` takes the default that its description
#' gives.
#'
#' Errors have the class `stickbreak_error`, and also `stickbreak_invalid` when the data or the request is wrong.
#' Cautions, such as chains that have not converged, are warnings of class `stickbreak_warning`.
#'
#' @useDynLib stickbreak, .registration = TRUE
#' @keywords internal
"_PACKAGE"
