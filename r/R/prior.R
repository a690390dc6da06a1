#' What a prior on alpha implies
#'
#' Describes the number of clusters and their weights under a prior on the concentration.
#'
#' @param units The number of people, sites or studies.
#' @param versus Other priors: one or a list, each as for `alpha_prior` or a result of [sb_elicit()].
#' @param paragraph Whether the text includes a paragraph for a methods section.
#' @param code Whether the text includes the prior for Stan, NIMBLE, JAGS and PyMC.
#' @param truncation_error The error that the truncation level allows (default: 0.001).
#' @param given_clusters Describe the clusters' sizes, given that there are this many.
#' @param finite_mixture Compare with a mixture of finite mixtures that has this mean number of components.
#' @param components The prior on its number of components: `"geometric"` (the default) or `"poisson"`.
#' @param dirichlet The parameter of its symmetric Dirichlet weights (default: 1).
#' @inheritParams sb_irt
#' @return A list of class `sb_prior`, which a fit takes as `prior`. It holds `prior`, the family and parameters;
#'   `clusters` and `weights`, what they imply; `methods`, a paragraph for a paper; and any tables that were asked for.
#' @examples
#' sb_prior(50, alpha_prior = c(1, 1))
#' sb_prior(500, alpha = 2)$weights$p_largest
#' @export
sb_prior <- function(units, alpha = NULL, alpha_prior = NULL, threshold = NULL, versus = NULL, paragraph = FALSE,
                     code = FALSE, truncation_error = NULL, given_clusters = NULL, finite_mixture = NULL,
                     components = NULL, dirichlet = NULL, out = NULL, force = FALSE) {
  new_prior("prior", arguments())
}

#' From a belief to a prior
#'
#' Finds the prior on the concentration that states a belief about the clusters. Give one belief: `clusters`, `between`,
#' `pmf`, `chi_square`, `uniform`, `rule` or `p_weight`.
#'
#' @param cv The coefficient of variation of that number, instead.
#' @param between `c(low, high)`: an interval for the number of clusters, both ends included.
#' @param coverage The chance of that interval (default: 0.8).
#' @param pmf The chances of 1, 2, 3, ... clusters.
#' @param chi_square The number of clusters is like a chi-square with these degrees of freedom.
#' @param uniform Every number of clusters up to this one is as likely.
#' @param rule A published rule: `"two-statements"` or `"size-independent"`.
#' @param p_one The chance of one cluster, for the two-statements rule.
#' @param p_many `c(k, p)`: the chance of at least k clusters, for that rule.
#' @param p_alpha The chances of alpha under 1 and from 1 to 2, for the size-independent rule.
#' @param p_weight `c(t1, p1, t2, p2)`: the chances that the weight exceeds two thresholds, as the whole belief.
#' @param method How to fit the belief: `"moments"` (the default for a mean), `"closed-form"`, `"fixed"`, `"kl"` or
#'   `"statements"`.
#' @param aim_quantile `c(level, value)`: a quantile of the weight, to trade off against the count.
#' @param aim_mean A mean of the weight, to trade off against the count.
#' @param tolerate What the aimed-at value may be at most, when `lambda` is to be chosen (default: 0.4).
#' @param all_methods Put every method that can fit the belief in the table `side_by_side`.
#' @param trade_off Give the whole trade-off between the count and the weight, as the table `trade_off`.
#' @inheritParams sb_prior
#' @inheritParams sb_irt
#' @return A list of class `sb_prior`, which a fit takes as `prior`. It holds `prior`, the family and parameters;
#'   `clusters` and `weights`, what they imply; `methods`, a paragraph for a paper; and any tables that were asked for.
#' @examples
#' prior <- sb_elicit(50, clusters = 5, at_most = 0.25)
#' prior
#' prior$prior$shape
#' @export
sb_elicit <- function(units, clusters = NULL, variance = NULL, cv = NULL, confidence = NULL, between = NULL,
                      coverage = NULL, pmf = NULL, chi_square = NULL, uniform = NULL, rule = NULL, p_one = NULL,
                      p_many = NULL, p_alpha = NULL, p_weight = NULL, method = NULL, at_most = NULL, aim = NULL,
                      aim_quantile = NULL, aim_mean = NULL, lambda = NULL, tolerate = NULL, threshold = NULL,
                      weight = NULL, all_methods = FALSE, trade_off = FALSE, versus = NULL, paragraph = FALSE,
                      code = FALSE, truncation_error = NULL, given_clusters = NULL, finite_mixture = NULL,
                      components = NULL, dirichlet = NULL, out = NULL, force = FALSE) {
  new_prior("elicit", arguments())
}

# The page costs more than the prior, so the request is kept until the page is wanted.
new_prior <- function(command, options) {
  prior <- new_result(run_command(command, options), "sb_prior")
  attr(prior, "parts")$request <- list(command = command, options = plain(options[names(options) != "out"]))
  prior
}

with_page <- function(result) {
  if (is_path(result)) return(sb_load(result))
  if (!inherits(result, "sb_result")) refuse("expected a fit, a prior or a study, not ", class(result)[1])
  request <- part(result, "request")
  if (is.null(request)) return(result)
  new_result(suppressWarnings(run_command(request$command, request$options, wants_page = TRUE)))
}
