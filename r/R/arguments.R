# The arguments of the calling function, by name. Formulas, bare names, positions and vectors have become names of
# columns, and a table in `data` holds every column that they name.
arguments <- function(command) {
  frame <- parent.frame()
  caller <- parent.frame(2)
  names <- names(formals(sys.function(sys.parent())))
  if ("..." %in% names) refuse_unused(eval(quote(substitute(list(...))), frame))
  names <- setdiff(names, "...")
  roles <- ROLES[[command]]
  lazy <- c(roles[["column"]], roles[["columns"]])
  is_absent <- function(name) name == "data" && eval(as.call(list(base::missing, quote(data))), frame)
  # A bare column name here is no variable. As text, it gets the advice to use sampling_weights.
  if (command == "irt") frame$weight <- tryCatch(frame$weight, error = function(error) "a column")
  options <- lapply(stats::setNames(nm = setdiff(names, lazy)), function(name) if (!is_absent(name)) get(name, frame))
  for (name in intersect(c("family", "transform"), names)) options[name] <- list(as_word(options[[name]], name))
  if (!"data" %in% names) return(options)

  typed <- lapply(stats::setNames(nm = lazy), function(name) {
    as_typed(do.call(substitute, list(as.name(name), frame)), caller, get(name, frame))
  })
  named <- names(match.call(function(...) NULL, sys.call(sys.parent()), envir = caller))
  call <- list(options = options, typed = typed)
  is_text <- "formula" %in% names && is_path(options$data) && grepl("~.*\\|", options$data)
  if (is_text || inherits(options$data, "formula")) call <- with_formula_second(call, names)
  if (command == "effects") call <- with_effects_habits(call, named)
  with_columns(call$options, call$typed, roles)
}

# `family = binomial()` as in glm(), and `transform = exp` as in metafor.
as_word <- function(value, name) {
  known <- list(
    exp = exp, logistic = stats::plogis, tanh = tanh,
    gaussian = stats::gaussian, binomial = stats::binomial, poisson = stats::poisson
  )
  if (is.function(value)) return(c(names(Filter(function(own) identical(own, value), known)), "another function")[1])
  if (!inherits(value, "family")) return(value)
  link <- c(gaussian = "identity", binomial = "logit", poisson = "log")[value$family]
  if (isTRUE(link != value$link)) refuse(name, " = is wrong: the ", value$family, " family has the ", link, " link only")
  value$family
}

refuse_unused <- function(dots) {
  if (length(dots) == 1) return()
  name <- c(names(dots)[-1], "")[1]
  if (nzchar(name)) refuse("unused argument ", name, "; the arguments after ... need their whole names")
  refuse("unused argument ", deparse1(dots[[2]]), "; the arguments after ... need names")
}

# What was typed, where, and its ordinary value or error. A formula stands for its first side, and keeps the other.
as_typed <- function(code, where, value = eval(code, where)) {
  value <- tryCatch(value, error = identity)
  if (!inherits(value, "formula")) return(list(code = code, where = where, value = value))
  c(as_typed(value[[2]], environment(value)), list(formula = value))
}

# Whether the ordinary value settles it. Such a variable goes before a column of the same name.
is_settled <- function(typed, most = 1) {
  is.null(typed$value) || (is.character(typed$value) && length(typed$value) <= most)
}

# Like all.vars(), but in `d$se` only `d` is a variable.
variables <- function(code) {
  if (!is.call(code)) return(if (is.name(code)) as.character(code))
  parts <- if (identical(code[[1]], quote(`$`))) code[2] else code[-1]
  unlist(lapply(as.list(parts), variables))
}

# As in lm(), a formula may come first and the data second.
with_formula_second <- function(call, names) {
  formula <- call$options$data
  second <- names[2]
  if (second %in% names(call$typed)) {
    data <- call$typed[[second]]$value
    if (inherits(data, "error")) stop(data)
    call$typed[[second]] <- as_typed(NULL, emptyenv())
  } else {
    data <- call$options[[second]]
    call$options[second] <- list(NULL)
  }
  call$options["data"] <- list(data)
  target <- intersect(c("formula", "estimate", "column", "items"), names)[1]
  if (target == "formula") call$options$formula <- formula else call$typed[[target]] <- as_typed(formula, baseenv())
  call
}

with_columns <- function(options, typed, roles) {
  data <- options$data
  if (inherits(data, "rma")) {
    options <- with_rma(options)
    typed <- typed[!names(typed) %in% names(options) | !vapply(typed, function(one) is.null(one$value), TRUE)]
  }
  table <- if (is.null(data) || is_path(data)) list() else as_table(options$data)
  # Positions count the columns that the user sees.
  own <- if (is.data.frame(data)) as.list(data) else if (!is_vector(data)) table[nzchar(names(table))]
  add <- function(values, label, option) {
    if (is_path(data)) refuse(option, " = must name a column when data is a file")
    if (length(table) > 0 && NROW(values) != NROW(table[[1]])) {
      refuse(option, " = is wrong: it has ", NROW(values), " values, and the data have ", NROW(table[[1]]), " rows")
    }
    label <- utils::tail(make.unique(c(names(table), label)), 1)
    table[[label]] <<- values
    label
  }
  for (name in names(typed)) {
    found <- if (name %in% roles[["column"]]) one_column(typed[[name]], name, own, add) else
      many_columns(typed[[name]], name, own, is_long = !is.null(typed$item_column$value))
    options[name] <- list(found)
  }
  for (name in roles[["formula"]]) options[name] <- list(formula_text(options[[name]], name, names(table), add))
  if (length(table) > 0) options$data <- table
  if (inherits(data, "escalc") && "estimate" %in% names(options)) with_escalc(options, data) else options
}

one_column <- function(typed, name, own, add) {
  if (length(typed$formula) == 3) refuse(name, " = takes a formula with one side, as in ~ x")
  if (is_settled(typed)) return(typed$value)
  code <- typed$code
  value <- typed$value
  if (name == "id" && length(parts <- listed_columns(typed, own)) > 1) return(paste(parts, collapse = ","))
  is_unknown <- inherits(value, "error") || is.function(value)
  if (is.name(code) && (is_unknown || as.character(code) %in% names(own))) return(as.character(code))
  is_computed <- any(variables(code) %in% names(own))
  if (is_computed) value <- eval(code, own, typed$where) else if (inherits(value, "error")) stop(value)
  if (!is.atomic(value) || NCOL(value) > 1) refuse(name, " = takes a column's name, its position or its values")
  if (is.numeric(value) && length(value) == 1 && !is_computed && length(own) > 0) return(at_positions(value, name, own))
  add(value, if (is.language(code)) deparse1(code) else name, name)
}

# The columns in `c(school, pupil)` or `c("school", "pupil")`, if that is what was typed.
listed_columns <- function(typed, own) {
  code <- typed$code
  parts <- if (is.character(typed$value)) typed$value else if (is.call(code) && identical(code[[1]], quote(c))) code[-1]
  if (length(parts) <= length(own) && all(as.character(parts) %in% names(own))) as.character(parts)
}

many_columns <- function(typed, name, own, is_long) {
  if (!is.null(typed$formula)) {
    if (length(typed$formula) == 3) refuse(name, " = takes a formula with one side, as in ~ a + b")
    return(gsub("^`|`$", "", labels(stats::terms(typed$formula, data = own))))
  }
  value <- typed$value
  if (is_settled(typed, Inf)) return(value)
  if (any(variables(typed$code) %in% names(own))) {
    # As in subset(), each name stands for its position, so that ranges and minus signs work.
    places <- eval(typed$code, as.list(stats::setNames(seq_along(own), names(own))), typed$where)
    return(at_positions(places, name, own))
  }
  if (inherits(value, "error")) if (is.name(typed$code)) return(as.character(typed$code)) else stop(value)
  # Numbers may be the items' own names.
  is_long <- is_long || any(grepl("^(item|question|variable)[ ._]?(id|name)?$", names(own), ignore.case = TRUE))
  is_places <- is.numeric(value) && length(own) > 0 && !all(value %in% names(own)) && !is_long
  if (is_places) at_positions(value, name, own) else value
}

at_positions <- function(places, name, own) {
  is_inside <- is.numeric(places) && all(abs(places) %in% seq_along(own)) && length(unique(sign(places))) <= 1
  if (!is_inside) refuse(name, " = is wrong: positions run from 1 to ", length(own), ", and do not mix with text")
  names(own)[places]
}

# A variable that the data lack is taken from where the formula was written.
formula_text <- function(formula, name, known, add) {
  if (!inherits(formula, "formula")) return(formula)
  if (length(formula) == 3 && name != "formula") refuse(name, " = takes a formula with one side, as in ~ x + z")
  for (variable in setdiff(all.vars(formula), known)) {
    values <- get0(variable, environment(formula))
    if (is.atomic(values) && length(values) > 1 && length(known) > 0) add(values, variable, name)
  }
  deparse1(if (length(formula) == 3) formula else formula[[2]], backtick = TRUE)
}
