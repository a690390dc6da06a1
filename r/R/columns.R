# haven keeps the values that SPSS declares missing, with the declaration in attributes.
without_declared_missing <- function(column) {
  values <- as.vector(unclass(column))
  range <- attr(column, "na_range")
  values[values %in% attr(column, "na_values")] <- NA
  if (!is.null(range)) values[which(values >= range[1] & values <= range[2])] <- NA
  values
}

# One column as numbers, logicals or text. An ordered factor keeps its levels in the attribute "order".
as_column <- function(column) {
  if (is.factor(column)) {
    levels <- as_utf8(levels(column))
    return(structure(levels[column], order = if (is.ordered(column)) levels[!is.na(levels)]))
  }
  if (inherits(column, "haven_labelled")) column <- without_declared_missing(column)
  is_bare <- (is.numeric(column) || is.logical(column)) && !inherits(column, "integer64")
  if (is_bare) column else as_utf8(column)
}

matrix_columns <- function(data) {
  data <- unclass(data)
  columns <- lapply(seq_len(ncol(data)), function(at) data[, at])
  stats::setNames(columns, colnames(data, do.NULL = FALSE, prefix = "item"))
}

# Any table as a named list of columns. Row names go first, under an empty name.
as_columns <- function(data) {
  if (length(dim(data)) > 2 || inherits(data, "sb_result") || !(is.atomic(data) || is.list(data))) {
    refuse("expected a data frame, a matrix, a vector or the path of a file, not ", class(data)[1])
  }
  if (is.matrix(data)) {
    rows <- rownames(data)
    columns <- matrix_columns(data)
  } else if (is.list(data)) {
    rows <- if (is.data.frame(data) && .row_names_info(data) > 0) rownames(data)
    if (is.null(names(data))) refuse("the columns of a list need names")
    # A column may itself be a matrix or a data frame, and then its columns count.
    flat <- function(at) {
      column <- .subset2(data, at)
      if (NCOL(column) == 1 && !is.data.frame(column)) return(.subset(data, at))
      inner <- if (is.data.frame(column)) as.list(column) else matrix_columns(column)
      stats::setNames(inner, paste(names(data)[at], names(inner), sep = "."))
    }
    columns <- do.call(c, lapply(seq_along(data), flat))
  } else {
    rows <- names(data)
    columns <- list(value = data)
  }
  if (!anyDuplicated(rows)) columns <- c(if (!is.null(rows)) list(rows), columns)
  stats::setNames(lapply(columns, as_column), as_utf8(names(columns)))
}

# metafor's escalc() records which columns it made, and the studies' labels. The counts beside them are not the data.
with_escalc <- function(options) {
  data <- options$data
  made <- c(attr(data, "yi.names")[1], attr(data, "vi.names")[1])
  if (!inherits(data, "escalc") || length(made) < 2 || !all(made %in% names(data))) return(options)
  if (is.null(options$estimate) && is.null(options$events)) {
    options$estimate <- made[1]
    if (is.null(options[["se"]]) && is.null(options$vi)) options$vi <- made[2]
  }
  labels <- attr(data[[made[1]]], "slab")
  if (is.null(options[["id"]]) && length(labels) == nrow(data) && !anyDuplicated(labels)) {
    options$data <- c(list(slab = labels), as.list(data)[names(data) != "slab"])
    options$id <- "slab"
  }
  options
}
