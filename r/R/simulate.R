#' Simulate a test or a trial
#'
#' Simulates data, and keeps the truth beside them.
#'
#' @param kind `"irt"` for a test (the default), or `"effects"` for a multisite trial.
#' @param units People or sites (default: 500 people, or 50 sites).
#' @param shape The population: normal (the default), skewed, skewed-left, bimodal, trimodal, heavy-tailed, uniform,
#'   floor, ceiling, or "mixture:WEIGHT,MEAN,VARIANCE/...".
#' @param items The test's length (default: what the reliability needs, or 25).
#' @param categories Categories of each item, in the ordinal models (default: 4).
#' @param reliability The reliability to reach.
#' @param reliability_by Its definition: `"error"` (the default) or `"information"`.
#' @param mean A trial's mean effect (default: 0).
#' @param spread The standard deviation of its effects (default: 0.25).
#' @param site_size The mean number of people at a site (default: 80).
#' @param size_cv The coefficient of variation of the sites' sizes (default: 0.5).
#' @param informativeness The informativeness index to reach.
#' @inheritParams sb_irt
#' @return A list with the data frames `data`, `truth` and, for a test, `true_items`.
#' @examples
#' test <- sb_simulate(units = 200, shape = "skewed", reliability = 0.8, seed = 1)
#' test
#' head(test$truth)
#' @export
sb_simulate <- function(kind = NULL, units = NULL, shape = NULL, model = NULL, items = NULL, categories = NULL,
                        reliability = NULL, reliability_by = NULL, mean = NULL, spread = NULL, site_size = NULL,
                        size_cv = NULL, informativeness = NULL, seed = NULL, out = NULL, force = FALSE) {
  new_result(run_command("simulate", arguments()))
}

#' Run a simulation study
#'
#' Crosses designs, priors and replications, and gives the losses of each estimator against the truth.
#'
#' @param plan A TOML file, or a list of the same tables.
#' @param out A folder for the results. Finished fits are kept there, and are not run again.
#' @param shard Run only one part, as in "2/8".
#' @param merge Folders of the same study, from which to take finished fits.
#' @inheritParams sb_irt
#' @return A list with the data frames `results`, `summary` and `ratios`.
#' @examples
#' plan <- list(
#'   seed = 1, replications = 2,
#'   design = list(units = 50, items = 10, shape = c("normal", "bimodal")),
#'   priors = list(normal = list(population = "normal"), dp = list(clusters = 3))
#' )
#' sb_study(plan)
#' @export
sb_study <- function(plan, out = NULL, threads = NULL, shard = NULL, merge = NULL, force = FALSE,
                     progress = interactive()) {
  new_result(run_command("study", arguments()))
}
