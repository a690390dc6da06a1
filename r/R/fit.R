#' Fit an item response model
#'
#' The data have one row per person, or one row per answer. Items may be numbers, logicals, text, factors or labelled
#' columns. A factor is read by its labels, never by its internal codes.
#'
#' @param data A data frame, tibble, matrix or named list of columns, or the path of a file.
#' @param model `"rasch"` (the default), `"2pl"` or `"3pl"`; for ordered categories, `"pcm"`, `"gpcm"` or `"grm"`.
#' @param identify What fixes the scale: `"items"` (the default for `"rasch"` and `"pcm"`), `"draws"` or `"ability"`.
#' @param key The right answers to raw responses: a vector, named by item or in the items' order; a table; or a file.
#' @param categories The items' codes or labels from lowest to highest (default: from the data, or ordered factors'
#'   levels).
#' @param reverse Items whose codes run the other way: names or patterns.
#' @param anchor A table of items whose parameters are known, such as an earlier fit's `items`.
#' @param difficulty_prior `c(mean, variance)` of each difficulty or threshold (default: `c(0, 3)`).
#' @param slope_prior `c(mean, variance)` of each log slope (default: `c(0.5, 0.5)`).
#' @param guessing_prior `c(a, b)` of the Beta prior on each chance of guessing (default: `c(4, 12)`).
#' @param items The items to use: names, or patterns with `*` and `?` (default: every column but the identifier).
#' @param exclude Columns or items to leave out: names or patterns.
#' @param wrong Codes to score as wrong, or as the lowest category.
#' @param frequency The column that says how many people gave each row's answers.
#' @param item_column With one row per answer, the column that names the item.
#' @param response_column With one row per answer, the column of answers.
#' @param id The column that identifies each unit (default: recognised by its name, or else the row names).
#' @param missing Codes that mean no value, beside `NA` and those that haven's labelled columns declare.
#' @param decimal `"point"` or `"comma"`, where numbers written as text leave the decimal mark in doubt.
#' @param sheet The sheet, if the file is a workbook with several.
#' @param delimiter The character between a file's cells (default: detected).
#' @param encoding A file's encoding (default: detected).
#' @param population `"dpm"` (the default), a Dirichlet-process mixture of normals; `"normal"`; or, for effects, `"dp"`.
#' @param prior A result of [sb_elicit()] or [sb_prior()]. `sb_elicit()` takes more kinds of belief than a fit does.
#' @param alpha A fixed concentration.
#' @param alpha_prior `c(shape, rate)` of a Gamma, `"stirling-gamma:A,B"` or `"jeffreys"` (default: `c(1, 3)`).
#' @param clusters The number of clusters that you expect among the units.
#' @param variance The variance of that number.
#' @param confidence How sure you are of it, instead: `"low"`, `"medium"` (the default) or `"high"`.
#' @param at_most A bound on the chance that the weight exceeds the threshold.
#' @param aim A value for that chance, to trade off against the count.
#' @param lambda The count's share of that trade-off, above 0 and at most 1.
#' @param threshold The share of the population past which a cluster dominates (default: 0.5).
#' @param weight The weight that is bounded or aimed at: `"largest"` (the default) or `"first"`.
#' @param base A fixed base measure, `c(mean, variance, shape, scale)`, in the data's units.
#' @param chains The number of chains (default: 4).
#' @param draws Draws per chain, in all (default: until converged).
#' @param max_draws Draws per chain after which a run that has not converged gives up.
#' @param seed The seed (default: from R's generator, so `set.seed()` repeats the result).
#' @param threads Threads (default: one per core). The results do not depend on it.
#' @param cut Give each unit's chance of lying above this value (default: 0, or the fit's own).
#' @param top Give each unit's chance of being in this top percentage (default: 10, or the fit's own).
#' @param plausible_values How many to draw for each unit (default: 0, or the fit's own).
#' @param out A folder in which to save the result as well.
#' @param force Replace what is there.
#' @param progress Whether to show progress.
#' @return A fit: see [sb_fit].
#' @examples
#' lsat <- read.csv(system.file("extdata", "lsat7.csv", package = "stickbreak"))
#' fit <- sb_irt(lsat, seed = 1)
#' fit
#' head(fit$units)
#' @export
sb_irt <- function(data, model = NULL, identify = NULL, key = NULL, categories = NULL, reverse = NULL,
                   anchor = NULL, difficulty_prior = NULL, slope_prior = NULL, guessing_prior = NULL, items = NULL,
                   exclude = NULL, wrong = NULL, frequency = NULL, item_column = NULL, response_column = NULL,
                   id = NULL, missing = NULL, decimal = NULL, sheet = NULL, delimiter = NULL, encoding = NULL,
                   population = NULL, prior = NULL, alpha = NULL, alpha_prior = NULL, clusters = NULL,
                   variance = NULL, confidence = NULL, at_most = NULL, aim = NULL, lambda = NULL, threshold = NULL,
                   weight = NULL, base = NULL, chains = NULL, draws = NULL, max_draws = NULL, seed = NULL,
                   threads = NULL, cut = NULL, top = NULL, plausible_values = NULL, out = NULL, force = FALSE,
                   progress = interactive()) {
  new_result(run_command("irt", arguments(), wants_page = TRUE), "sb_fit")
}

#' Fit the effects of sites or studies
#'
#' The data are estimates with their standard errors or variances, or counts of events. The output of metafor's
#' `escalc()` is taken as it is.
#'
#' @param estimate The column of estimates. This and the next five are recognised by their usual names.
#' @param se The column of standard errors.
#' @param vi The column of sampling variances.
#' @param events The column of counts of events.
#' @param trials The column of trials.
#' @param exposure The column of exposures.
#' @param co_clustering Work out which units cluster together. Effects do so unasked for up to 1,000 units.
#' @inheritParams sb_irt
#' @return A fit: see [sb_fit].
#' @examples
#' schools <- read.csv(system.file("extdata", "eight_schools.csv", package = "stickbreak"))
#' sb_effects(schools, seed = 1)
#' @export
sb_effects <- function(data, estimate = NULL, se = NULL, vi = NULL, events = NULL, trials = NULL, exposure = NULL,
                       id = NULL, missing = NULL, decimal = NULL, sheet = NULL, delimiter = NULL, encoding = NULL,
                       co_clustering = FALSE, population = NULL, prior = NULL, alpha = NULL, alpha_prior = NULL,
                       clusters = NULL, variance = NULL, confidence = NULL, at_most = NULL, aim = NULL,
                       lambda = NULL, threshold = NULL, weight = NULL, base = NULL, chains = NULL, draws = NULL,
                       max_draws = NULL, seed = NULL, threads = NULL, cut = NULL, top = NULL,
                       plausible_values = NULL, out = NULL, force = FALSE, progress = interactive()) {
  new_result(run_command("effects", with_escalc(arguments()), wants_page = TRUE), "sb_fit")
}

#' Estimate a density
#'
#' Fits a mixture to a vector, or to one column of a table.
#'
#' @param data A numeric vector, a table, or the path of a file.
#' @param column The column of values (default: the only one with numbers).
#' @inheritParams sb_irt
#' @inheritParams sb_effects
#' @return A fit: see [sb_fit].
#' @examples
#' fit <- sb_density(precip[1:40], seed = 1)
#' head(fit$density)
#' @export
sb_density <- function(data, column = NULL, id = NULL, missing = NULL, decimal = NULL, sheet = NULL,
                       delimiter = NULL, encoding = NULL, co_clustering = FALSE, population = NULL, prior = NULL,
                       alpha = NULL, alpha_prior = NULL, clusters = NULL, variance = NULL, confidence = NULL,
                       at_most = NULL, aim = NULL, lambda = NULL, threshold = NULL, weight = NULL, base = NULL,
                       chains = NULL, draws = NULL, max_draws = NULL, seed = NULL, threads = NULL, cut = NULL,
                       top = NULL, plausible_values = NULL, out = NULL, force = FALSE, progress = interactive()) {
  new_result(run_command("density", arguments(), wants_page = TRUE), "sb_fit")
}
