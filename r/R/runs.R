# The packed runs of the fits that are in memory. The others are folders.
packed <- function(fits) {
  for (fit in fits) {
    if (!inherits(fit, "sb_fit") && !is_path(fit)) refuse("expected a fit or a run folder, not ", class(fit)[1])
  }
  lapply(Filter(Negate(is_path), fits), part, "run")
}

# Runs a command, on the fit if the options have one.
run_on_fit <- function(command, options, ...) {
  if (!"fit" %in% names(options)) return(run_command(command, options, ...))
  fit <- options[["fit"]]
  options$fit <- NULL
  if (command == "score" && is_table(fit)) return(run_command(command, c(options, list(run = fit)), ...))
  options$run <- if (is_path(fit)) fit else "fit"
  run_command(command, options, runs = packed(list(fit = fit)), ids = part(fit, "ids"), ...)
}

# What the functions in commands.R call, by what they return.
run_fit <- function(command, options) new_result(run_on_fit(command, options, wants_page = TRUE), "sb_fit")
run_scores <- function(command, options) list2DF(run_on_fit(command, options)$tables$units)
run_result <- function(command, options) new_result(run_on_fit(command, options))
run_study <- run_result

sb_save <- function(fit, folder, force = FALSE) {
  run_on_fit("summary", list(fit = fit, out = folder, force = force))
  invisible(fit)
}

sb_load <- function(folder) sb_summary(folder)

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

run_report <- function(command, options) {
  x <- options[["x"]]
  path <- if (is.null(options[["out"]])) tempfile(fileext = ".html") else options[["out"]]
  if (inherits(x, "sb_fit") || is_path(x) || !is.null(options[["figures"]])) {
    run_on_fit(command, c(list(fit = x, out = path), options[!names(options) %in% c("x", "out")]))
  } else {
    html <- part(with_page(x), "html")
    if (is.null(html)) refuse("only fits, priors and finished studies have a report")
    if (file.exists(path) && !isTRUE(options[["force"]])) refuse(path, " already exists; add force = TRUE to replace it")
    writeLines(html, path, useBytes = TRUE)
  }
  if (is.null(options[["out"]]) && interactive()) getOption("viewer", utils::browseURL)(path)
  invisible(path)
}
