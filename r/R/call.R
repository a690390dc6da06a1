refuse <- function(..., is_invalid = TRUE) {
  stop(errorCondition(paste0(...), class = c(if (is_invalid) "stickbreak_invalid", "stickbreak_error")))
}

caution <- function(...) warning(warningCondition(paste0(...), class = "stickbreak_warning"))

# Text that is not valid would reach Rust as empty, and so as missing.
as_utf8 <- function(text) {
  text <- enc2utf8(as.character(text))
  if (!all(validUTF8(text))) refuse("some text is not in the encoding that it declares; convert it with iconv()")
  text
}

# An option as bare vectors and lists, in UTF-8.
plain <- function(value) {
  if (inherits(value, "sb_prior")) return(value$prior)
  if (is.language(value) || is.function(value) || is.environment(value)) {
    refuse("expected numbers, text or logical values, not a ", class(value)[1])
  }
  if (is.list(value)) return(lapply(value, plain))
  if (setequal(names(value), c("shape", "rate"))) return(value[c("shape", "rate")])
  if (is.character(value) || is.factor(value)) return(as_utf8(value))
  value
}

is_path <- function(value) is.character(value) && length(value) == 1 && is.null(dim(value))

is_table <- function(value) is.data.frame(value) || is.matrix(value)

tick <- function(text) {
  if (nzchar(text)) cat(text, file = stderr())
  .Call(C_check_interrupt)
}

with_prior <- function(options) {
  if (is.null(options[["prior"]])) return(options)
  if (!is.null(options[["alpha_prior"]])) refuse("give prior = or alpha_prior =, not both")
  if (is_path(options[["prior"]]) && options[["prior"]] %in% c("dpm", "dp", "normal")) {
    refuse("prior is the prior on alpha; choose the population with population = ", deparse(options[["prior"]]))
  }
  options$alpha_prior <- options[["prior"]]
  options[names(options) != "prior"]
}

# The seed comes from R's generator, so that set.seed() repeats the result.
with_seed <- function(options) {
  if ("seed" %in% names(options) && is.null(options[["seed"]])) options$seed <- sample.int(.Machine$integer.max, 1)
  options
}

# CRAN's checks may use two cores.
with_threads <- function(options) {
  is_limited <- !tolower(Sys.getenv("_R_CHECK_LIMIT_CORES_")) %in% c("", "false")
  if (is_limited && "threads" %in% names(options) && is.null(options[["threads"]])) options$threads <- 2
  options
}

# Runs a command with a function's arguments, and raises its error or its notes as conditions.
# `ids` are those of the fit that it works on.
run_command <- function(command, options, runs = list(), points = numeric(), wants_page = FALSE, ids = NULL) {
  options <- with_threads(with_seed(with_prior(options)))
  key <- options[["key"]]
  if (!is.data.frame(key) && !is.null(names(key))) options$key <- list2DF(as.list(key))
  if (inherits(options[["anchor"]], "sb_fit")) {
    runs$anchor <- part(options$anchor, "run")
    options$anchor <- "anchor"
  }
  roles <- ROLES[[command]]
  lent <- Filter(function(name) !is.null(options[[name]]) && !is_path(options[[name]]), roles[["table"]])
  lent <- c(lent, if (is.data.frame(options[["key"]])) "key", Filter(function(name) is_table(options[[name]]), c("model", "run")))
  tables <- lapply(options[lent], as_table)
  options[lent] <- lent
  progress <- isTRUE(options[["progress"]])
  options$progress <- NULL
  options <- plain(options)
  for (name in intersect(c("run", roles[["table"]], roles[["path"]]), names(options))) {
    if (is.character(options[[name]])) options[[name]] <- path.expand(options[[name]])
  }
  names(options)[names(options) == "data"] <- "file"
  request <- c(list(command = command), options)
  reply <- .Call(C_call, request, lapply(tables, as_columns), runs, points, wants_page, progress, tick)
  if (!is.null(reply[["error"]])) refuse(reply$error, is_invalid = reply$is_invalid)
  for (note in reply$notes) caution(note)
  reply$ids <- if (is.null(options[["file"]])) ids else identifiers(reply, tables[["data"]])
  reply$tables <- lapply(reply$tables, with_identifiers, reply[["ids"]])
  reply
}

# The tables and fields are the list's elements. What only the methods need is in an attribute.
new_result <- function(reply, class = NULL) {
  with_data <- function(layout, columns) c(layout, list(data = list2DF(columns)))
  figures <- Map(with_data, reply$figures, reply$figure_data)
  names(figures) <- vapply(figures, function(figure) figure$name, "")
  structure(
    c(lapply(reply$tables, list2DF), reply$fields),
    parts = list(text = reply$text, run = reply$run, html = reply$html, figures = figures, ids = reply[["ids"]]),
    class = c(class, "sb_result")
  )
}

part <- function(result, name) attr(result, "parts")[[name]]

print.sb_result <- function(x, ...) {
  writeLines(part(x, "text"))
  invisible(x)
}
