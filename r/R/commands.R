# Generated from the Rust options by `cargo run --example packages`. Do not edit.

sb_prior <- function(units, alpha = NULL, alpha_prior = NULL, threshold = NULL, versus = NULL, ...,
                     paragraph = FALSE, code = FALSE, truncation_error = NULL, given_clusters = NULL,
                     finite_mixture = NULL, components = NULL, dirichlet = NULL, out = NULL, force = FALSE,
                     clusters = NULL, variance = NULL, cv = NULL, confidence = NULL, between = NULL,
                     coverage = NULL, pmf = NULL, chi_square = NULL, uniform = NULL, rule = NULL, p_one = NULL,
                     p_many = NULL, p_alpha = NULL, p_weight = NULL, method = NULL, at_most = NULL, aim = NULL,
                     aim_quantile = NULL, aim_mean = NULL, lambda = NULL, tolerate = NULL, weight = NULL) {
  options <- arguments("prior")
  run_prior("prior", options)
}

sb_elicit <- function(units, clusters = NULL, variance = NULL, cv = NULL, confidence = NULL, ..., versus = NULL,
                      paragraph = FALSE, code = FALSE, truncation_error = NULL, given_clusters = NULL,
                      finite_mixture = NULL, components = NULL, dirichlet = NULL, out = NULL, force = FALSE,
                      alpha = NULL, alpha_prior = NULL, between = NULL, coverage = NULL, pmf = NULL,
                      chi_square = NULL, uniform = NULL, rule = NULL, p_one = NULL, p_many = NULL, p_alpha = NULL,
                      p_weight = NULL, method = NULL, at_most = NULL, aim = NULL, aim_quantile = NULL,
                      aim_mean = NULL, lambda = NULL, tolerate = NULL, threshold = NULL, weight = NULL,
                      all_methods = FALSE, trade_off = FALSE) {
  options <- arguments("elicit")
  run_prior("elicit", options)
}

sb_irt <- function(data, model = NULL, identify = NULL, key = NULL, categories = NULL, reverse = NULL,
                   anchor = NULL, ..., id = NULL, missing = NULL, decimal = NULL, sheet = NULL, delimiter = NULL,
                   encoding = NULL, items = NULL, exclude = NULL, wrong = NULL, frequency = NULL,
                   item_column = NULL, response_column = NULL, repeats = NULL, trait = NULL, scale = NULL,
                   difficulty_prior = NULL, slope_prior = NULL, guessing_prior = NULL, guessing = NULL, dif = FALSE,
                   group = NULL, covariates = NULL, sampling_weights = NULL, replicate_weights = NULL,
                   replicate_factor = NULL, coefficient_prior = NULL, population = NULL, base = NULL,
                   finite_mixture = NULL, components = NULL, dirichlet = NULL, alpha = NULL, alpha_prior = NULL,
                   clusters = NULL, variance = NULL, cv = NULL, confidence = NULL, between = NULL, coverage = NULL,
                   pmf = NULL, chi_square = NULL, uniform = NULL, rule = NULL, p_one = NULL, p_many = NULL,
                   p_alpha = NULL, p_weight = NULL, method = NULL, at_most = NULL, aim = NULL, aim_quantile = NULL,
                   aim_mean = NULL, lambda = NULL, tolerate = NULL, threshold = NULL, weight = NULL, chains = NULL,
                   seed = NULL, draws = NULL, max_draws = NULL, threads = NULL, cut = NULL, top = NULL,
                   plausible_values = NULL, out = NULL, force = FALSE, prior = NULL, progress = interactive()) {
  options <- arguments("irt")
  run_fit("irt", options)
}

sb_effects <- function(data, estimate = NULL, se = NULL, vi = NULL, events = NULL, trials = NULL, exposure = NULL,
                       id = NULL, ..., missing = NULL, decimal = NULL, sheet = NULL, delimiter = NULL,
                       encoding = NULL, expected = NULL, offset = NULL, lower = NULL, upper = NULL, measure = NULL,
                       arms = NULL, cells = NULL, correlation = NULL, sample_size = NULL, covariates = NULL,
                       group = NULL, unit = NULL, independent = FALSE, coefficient_prior = NULL,
                       heterogeneity_prior = NULL, population = NULL, base = NULL, finite_mixture = NULL,
                       components = NULL, dirichlet = NULL, alpha = NULL, alpha_prior = NULL, clusters = NULL,
                       variance = NULL, cv = NULL, confidence = NULL, between = NULL, coverage = NULL, pmf = NULL,
                       chi_square = NULL, uniform = NULL, rule = NULL, p_one = NULL, p_many = NULL, p_alpha = NULL,
                       p_weight = NULL, method = NULL, at_most = NULL, aim = NULL, aim_quantile = NULL,
                       aim_mean = NULL, lambda = NULL, tolerate = NULL, threshold = NULL, weight = NULL,
                       chains = NULL, seed = NULL, draws = NULL, max_draws = NULL, threads = NULL, cut = NULL,
                       top = NULL, plausible_values = NULL, out = NULL, force = FALSE, transform = NULL,
                       level = NULL, order = NULL, unit_draws = NULL, co_clustering = FALSE, prior = NULL,
                       progress = interactive()) {
  options <- arguments("effects")
  run_fit("effects", options)
}

sb_mixed <- function(data, formula, family = NULL, ..., residual_by = NULL, id = NULL, missing = NULL,
                     decimal = NULL, sheet = NULL, delimiter = NULL, encoding = NULL, coefficient_prior = NULL,
                     heterogeneity_prior = NULL, population = NULL, base = NULL, finite_mixture = NULL,
                     components = NULL, dirichlet = NULL, alpha = NULL, alpha_prior = NULL, clusters = NULL,
                     variance = NULL, cv = NULL, confidence = NULL, between = NULL, coverage = NULL, pmf = NULL,
                     chi_square = NULL, uniform = NULL, rule = NULL, p_one = NULL, p_many = NULL, p_alpha = NULL,
                     p_weight = NULL, method = NULL, at_most = NULL, aim = NULL, aim_quantile = NULL,
                     aim_mean = NULL, lambda = NULL, tolerate = NULL, threshold = NULL, weight = NULL,
                     chains = NULL, seed = NULL, draws = NULL, max_draws = NULL, threads = NULL, cut = NULL,
                     top = NULL, plausible_values = NULL, out = NULL, force = FALSE, transform = NULL, level = NULL,
                     order = NULL, unit_draws = NULL, co_clustering = FALSE, prior = NULL, progress = interactive()) {
  options <- arguments("mixed")
  run_fit("mixed", options)
}

sb_density <- function(data, column = NULL, id = NULL, ..., missing = NULL, decimal = NULL, sheet = NULL,
                       delimiter = NULL, encoding = NULL, group = NULL, population = NULL, base = NULL,
                       finite_mixture = NULL, components = NULL, dirichlet = NULL, alpha = NULL, alpha_prior = NULL,
                       clusters = NULL, variance = NULL, cv = NULL, confidence = NULL, between = NULL,
                       coverage = NULL, pmf = NULL, chi_square = NULL, uniform = NULL, rule = NULL, p_one = NULL,
                       p_many = NULL, p_alpha = NULL, p_weight = NULL, method = NULL, at_most = NULL, aim = NULL,
                       aim_quantile = NULL, aim_mean = NULL, lambda = NULL, tolerate = NULL, threshold = NULL,
                       weight = NULL, chains = NULL, seed = NULL, draws = NULL, max_draws = NULL, threads = NULL,
                       cut = NULL, top = NULL, plausible_values = NULL, out = NULL, force = FALSE,
                       co_clustering = FALSE, prior = NULL, progress = interactive()) {
  options <- arguments("density")
  run_fit("density", options)
}

sb_score <- function(fit, data, cut = NULL, top = NULL, plausible_values = NULL, ..., id = NULL, missing = NULL,
                     decimal = NULL, sheet = NULL, delimiter = NULL, encoding = NULL, items = NULL, exclude = NULL,
                     wrong = NULL, frequency = NULL, item_column = NULL, response_column = NULL, repeats = NULL,
                     conditioned = FALSE, scale = NULL, model = NULL, reference = NULL, key = NULL,
                     categories = NULL, reverse = NULL, score_table = NULL, estimate = NULL, se = NULL, vi = NULL,
                     events = NULL, trials = NULL, exposure = NULL, expected = NULL, offset = NULL, lower = NULL,
                     upper = NULL, measure = NULL, arms = NULL, cells = NULL, correlation = NULL,
                     sample_size = NULL, column = NULL, out = NULL, force = FALSE) {
  options <- arguments("score")
  run_scores("score", options)
}

sb_resume <- function(fit, draws = NULL, max_draws = NULL, threads = NULL, out = NULL, force = FALSE, ...,
                      progress = interactive()) {
  options <- arguments("resume")
  run_fit("resume", options)
}

sb_summary <- function(fit, cut = NULL, top = NULL, plausible_values = NULL, out = NULL, force = FALSE, ...,
                       scale = NULL, trait = NULL, transform = NULL, level = NULL, order = NULL, unit_draws = NULL) {
  options <- arguments("summary")
  run_fit("summary", options)
}

sb_report <- function(x, out = NULL, figures = NULL, force = FALSE, ..., item = NULL) {
  options <- arguments("report")
  run_report("report", options)
}

sb_sensitivity <- function(fit, versus = NULL, refit = NULL, threads = NULL, out = NULL, force = FALSE, ...,
                           distance = NULL, alpha = NULL, alpha_prior = NULL, clusters = NULL, variance = NULL,
                           cv = NULL, confidence = NULL, between = NULL, coverage = NULL, pmf = NULL,
                           chi_square = NULL, uniform = NULL, rule = NULL, p_one = NULL, p_many = NULL,
                           p_alpha = NULL, p_weight = NULL, method = NULL, at_most = NULL, aim = NULL,
                           aim_quantile = NULL, aim_mean = NULL, lambda = NULL, tolerate = NULL, threshold = NULL,
                           weight = NULL, progress = interactive()) {
  options <- arguments("sensitivity")
  run_result("sensitivity", options)
}

sb_simulate <- function(kind = NULL, units = NULL, shape = NULL, model = NULL, items = NULL, categories = NULL,
                        reliability = NULL, ..., reliability_by = NULL, gap = NULL, coefficient = NULL,
                        shift = NULL, mean = NULL, spread = NULL, site_size = NULL, size_cv = NULL,
                        informativeness = NULL, family = NULL, seed = NULL, out = NULL, force = FALSE) {
  options <- arguments("simulate")
  run_result("simulate", options)
}

sb_study <- function(plan, out = NULL, threads = NULL, shard = NULL, merge = NULL, force = FALSE, ...,
                     progress = interactive()) {
  options <- arguments("study")
  run_study("study", options)
}

ROLES <- list(
  prior = list(
    path = c("out")
  ),
  elicit = list(
    path = c("out")
  ),
  irt = list(
    column = c("id", "frequency", "item_column", "response_column", "group", "sampling_weights"),
    columns = c("reverse", "items", "exclude"),
    formula = c("covariates"),
    table = c("data", "anchor"),
    path = c("out")
  ),
  effects = list(
    column = c("estimate", "se", "vi", "events", "trials", "exposure", "id", "expected", "offset", "lower", "upper",
      "correlation", "sample_size", "group", "unit"),
    columns = c("arms", "cells"),
    formula = c("covariates"),
    table = c("data"),
    path = c("out")
  ),
  mixed = list(
    column = c("residual_by", "id"),
    formula = c("formula"),
    table = c("data"),
    path = c("out")
  ),
  density = list(
    column = c("column", "id", "group"),
    table = c("data"),
    path = c("out")
  ),
  score = list(
    column = c("id", "frequency", "item_column", "response_column", "estimate", "se", "vi", "events", "trials",
      "exposure", "expected", "offset", "lower", "upper", "correlation", "sample_size", "column"),
    columns = c("items", "exclude", "reverse", "arms", "cells"),
    table = c("data"),
    path = c("fit", "score_table", "out")
  ),
  resume = list(
    path = c("fit", "out")
  ),
  summary = list(
    path = c("fit", "out")
  ),
  report = list(
    columns = c("item"),
    path = c("x", "out", "figures")
  ),
  sensitivity = list(
    path = c("fit", "out")
  ),
  simulate = list(
    path = c("out")
  ),
  study = list(
    path = c("plan", "out", "merge")
  )
)
