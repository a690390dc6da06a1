tidy.sb_fit <- function(x, conf.level = 0.95, ...) {
  draws <- variable_draws(x)
  variables <- grep(PARAMETERS, names(draws), value = TRUE)
  draws <- parameter_draws(draws, variables)
  ends <- intervals(draws, conf.level)
  data.frame(
    term = colnames(draws), estimate = colMeans(draws), std.error = apply(draws, 2, stats::sd),
    conf.low = ends[, 1], conf.high = ends[, 2], row.names = NULL
  )
}

glance.sb_fit <- function(x, ...) {
  means <- stats::setNames(as.list(finished(x)$summary$mean), x$summary$variable)
  found <- c(
    list(nobs = nobs(x)), means[c("population_mean", "population_sd", "clusters")],
    x[c("reliability", "converged", "min_ess_bulk", "max_rhat")]
  )
  # Every fit has every column, so that the rows of several can be bound.
  names(found)[2:4] <- c("population_mean", "population_sd", "clusters")
  list2DF(lapply(found, function(value) if (is.null(value)) NA_real_ else value))
}

augment.sb_fit <- function(x, data = NULL, ...) {
  tables <- run_on_fit("fitted", list(fit = x))$tables
  ids <- tables$rows$id
  rows <- if (is.null(data)) seq_along(ids) else rows_of(data, ids, x)
  data <- if (is.null(data)) list2DF(list(id = ids)) else if (is.data.frame(data)) data else as.data.frame(data)
  units <- if (length(ids) == nrow(x$units)) rows else match(as.character(ids), as.character(x$units$id))[rows]
  for (name in c("pm", "sd", "lower", "upper")) data[[paste0(".", name)]] <- x$units[[name]][units]
  if (is.null(x[["items"]])) data[c(".fitted", ".resid")] <- list(tables$fitted[[1]][rows], tables$residuals[[1]][rows])
  data
}

# For each row of the data, its position among those that were fitted, or NA if it was left out.
rows_of <- function(data, ids, fit) {
  column <- part(fit, "ids")$column
  table <- as_table(data)
  own <- if (isTRUE(column %in% names(table))) as.character(table[[match(column, names(table))]])
  if (!is.null(own) && !anyDuplicated(ids)) return(match(own, as.character(ids)))
  if (NROW(data) == length(ids) && (is.null(own) || identical(own, as.character(ids)))) return(seq_along(ids))
  refuse("these ", NROW(data), " rows cannot be matched with the fit's ", length(ids),
         "; give just the rows that were fitted, in their order")
}
