# The packed runs of the fits that are in memory. The others are folders.
packed <- function(fits) {
  for (fit in fits) {
    if (!inherits(fit, "sb_fit") && !is_path(fit)) refuse("expected a fit or a run folder, not ", class(fit)[1])
  }
  lapply(Filter(Negate(is_path), fits), part, "run")
}

run_on_fit <- function(command, options, ...) {
  fit <- options[["fit"]]
  options$fit <- NULL
  options$run <- if (is_path(fit)) fit else "fit"
  run_command(command, options, runs = packed(list(fit = fit)), ...)
}

#' Save and open run folders
#'
#' A run folder holds plain CSV files and the report. It opens in R, in Python and on the command line, whichever made
#' it. `saveRDS()` also keeps a fit whole.
#'
#' @param fit A fit.
#' @param folder The run folder.
#' @param force Replace an earlier run in that folder.
#' @return The fit; invisibly, from `sb_save()`.
#' @examples
#' fit <- sb_irt(sb_simulate(units = 100, items = 8, seed = 1)$data, seed = 1)
#' folder <- tempfile()
#' sb_save(fit, folder)
#' sb_load(folder)$reliability
#' @export
sb_save <- function(fit, folder, force = FALSE) {
  run_on_fit("summary", list(fit = fit, out = folder, force = force))
  invisible(fit)
}

#' @rdname sb_save
#' @export
sb_load <- function(folder) sb_summary(folder)

#' Other estimates for a fit's units
#'
#' Works the tables out again from the draws, with other options for the units.
#'
#' @param fit A fit, or the path of a run folder.
#' @inheritParams sb_irt
#' @return A fit: see [sb_fit].
#' @examples
#' fit <- sb_irt(sb_simulate(units = 100, items = 8, seed = 1)$data, seed = 1)
#' head(sb_summary(fit, cut = 1, plausible_values = 3)$units)
#' @export
sb_summary <- function(fit, cut = NULL, top = NULL, plausible_values = NULL, out = NULL, force = FALSE) {
  new_result(run_on_fit("summary", arguments(), wants_page = TRUE), "sb_fit")
}

#' Add draws to a fit
#'
#' Lengthens a fit, or finishes one that was interrupted. The draws equal those of one longer run.
#'
#' @param fit A fit, or the path of a run folder.
#' @param out A folder for the longer run (default: a run folder is updated in place, and a fit in memory is left as it
#'   is).
#' @inheritParams sb_irt
#' @return A fit: see [sb_fit].
#' @examples
#' fit <- sb_irt(sb_simulate(units = 100, items = 8, seed = 1)$data, seed = 1)
#' sb_resume(fit)$draws_per_chain
#' @export
sb_resume <- function(fit, draws = NULL, max_draws = NULL, threads = NULL, out = NULL, force = FALSE,
                      progress = interactive()) {
  new_result(run_on_fit("resume", arguments(), wants_page = TRUE), "sb_fit")
}

#' Score new units
#'
#' Estimates new units under a fit's posterior, which they do not change. Items are matched by name.
#'
#' @param fit A fit, or the path of a run folder.
#' @param out A CSV file in which to save the scores as well.
#' @inheritParams sb_irt
#' @inheritParams sb_effects
#' @inheritParams sb_density
#' @return A data frame like `fit$units`.
#' @examples
#' test <- sb_simulate(units = 105, items = 8, seed = 1)$data
#' fit <- sb_irt(test[1:100, ], seed = 1)
#' sb_score(fit, test[101:105, ])
#' @export
sb_score <- function(fit, data, cut = NULL, top = NULL, plausible_values = NULL, items = NULL, exclude = NULL,
                     wrong = NULL, frequency = NULL, item_column = NULL, response_column = NULL, estimate = NULL,
                     se = NULL, vi = NULL, events = NULL, trials = NULL, exposure = NULL, column = NULL, id = NULL,
                     missing = NULL, decimal = NULL, sheet = NULL, delimiter = NULL, encoding = NULL, out = NULL,
                     force = FALSE) {
  list2DF(run_on_fit("score", with_escalc(arguments()))$tables$units)
}

#' Results under other priors
#'
#' Reweights a fit to other priors on alpha, and to the empirical-Bayes alpha.
#'
#' @param fit A fit, or the path of a run folder.
#' @param versus The priors to try, one or a list: results of [sb_elicit()], or `c(shape, rate)` (default: four Gammas).
#' @param refit When to run the sampler again: `"auto"` (the default, when reweighting cannot be trusted), `"always"` or
#'   `"never"`.
#' @inheritParams sb_irt
#' @return A list with the data frames `sensitivity`, `sensitivity_variables`, `sensitivity_clusters` and
#'   `sensitivity_units`.
#' @examples
#' fit <- sb_irt(sb_simulate(units = 100, items = 8, seed = 1)$data, seed = 1)
#' sb_sensitivity(fit, versus = list(c(1, 1), c(1, 10)))
#' @export
sb_sensitivity <- function(fit, versus = NULL, refit = NULL, threads = NULL, out = NULL, force = FALSE,
                           progress = interactive()) {
  new_result(run_on_fit("sensitivity", arguments()))
}

#' Compare fits
#'
#' Ranks fits to the same data by how well they predict a new unit: PSIS leave-one-unit-out and WAIC, with the unit's
#' latent value integrated out.
#'
#' @param ... Two or more fits or run folders. Their names, if any, label them.
#' @return A list with the data frame `comparison`, best first, and the `findings` in words.
#' @examples
#' test <- sb_simulate(units = 200, items = 12, shape = "bimodal", seed = 1)$data
#' sb_compare(dp = sb_irt(test, seed = 1), normal = sb_irt(test, population = "normal", seed = 1))
#' @export
sb_compare <- function(...) {
  fits <- list(...)
  typed <- as.list(substitute(list(...)))[-1]
  label <- function(at) {
    if (isTRUE(nzchar(names(fits)[at]))) return(names(fits)[at])
    if (is_path(fits[[at]])) fits[[at]] else if (is.name(typed[[at]])) as.character(typed[[at]]) else paste("fit", at)
  }
  labels <- as_utf8(make.unique(vapply(seq_along(fits), label, "")))
  fits <- lapply(fits, function(fit) if (is_path(fit)) sb_load(fit) else fit)
  new_result(run_command("compare", list(runs = labels), runs = packed(stats::setNames(fits, labels))))
}

#' Write a report
#'
#' Writes one offline HTML page, with the findings, the figures and a methods paragraph.
#'
#' @param x A fit, a run folder, a prior or a study.
#' @param out The HTML file to write. Without it, the page goes to a temporary file and, in an interactive session, is
#'   opened.
#' @param figures For a fit, a folder for each figure as SVG, and its data as CSV.
#' @param force Replace those files if they exist.
#' @return The page's path, invisibly.
#' @examples
#' sb_report(sb_elicit(50, clusters = 5), tempfile(fileext = ".html"))
#' @export
sb_report <- function(x, out = NULL, figures = NULL, force = FALSE) {
  path <- if (is.null(out)) tempfile(fileext = ".html") else out
  if (inherits(x, "sb_fit") || is_path(x) || !is.null(figures)) {
    run_on_fit("report", list(fit = x, out = path, figures = figures, force = force))
  } else {
    html <- part(with_page(x), "html")
    if (is.null(html)) refuse("only fits, priors and finished studies have a report")
    if (file.exists(path) && !isTRUE(force)) refuse(path, " already exists; add force = TRUE to replace it")
    writeLines(html, path, useBytes = TRUE)
  }
  if (is.null(out) && interactive()) getOption("viewer", utils::browseURL)(path)
  invisible(path)
}
