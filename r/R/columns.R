# haven keeps the values that SPSS declares missing, with the declaration in attributes.
without_declared_missing <- function(column) {
  values <- as.vector(unclass(column))
  range <- attr(column, "na_range")
  values[values %in% attr(column, "na_values")] <- NA
  if (!is.null(range)) values[which(values >= range[1] & values <= range[2])] <- NA
  values
}

# One column as numbers, logicals or text. A factor keeps its levels in attributes, and Rust reads integer64.
as_column <- function(column) {
  if (is.factor(column)) {
    levels <- as_utf8(levels(column))
    return(structure(levels[column], factor_levels = levels[!is.na(levels)], is_ordered = if (is.ordered(column)) TRUE))
  }
  if (inherits(column, "haven_labelled")) {
    codes <- attr(column, "labels", exact = TRUE)
    codes <- codes[!is.na(codes)]
    column <- without_declared_missing(column)
    if (is.numeric(codes)) return(structure(column, label_codes = as.double(codes), label_words = as_utf8(names(codes))))
  }
  if (is.numeric(column) || is.logical(column)) column else as_utf8(column)
}

as_columns <- function(table) stats::setNames(lapply(table, as_column), as_utf8(names(table)))

is_vector <- function(data) is.atomic(data) && length(data) > 0 && length(dim(data)) < 2 && !is_path(data)

matrix_columns <- function(data) {
  data <- unclass(data)
  columns <- lapply(seq_len(ncol(data)), function(at) data[, at])
  stats::setNames(columns, colnames(data, do.NULL = FALSE, prefix = "item"))
}

# Any table as a named list of columns. Row names go first, under an empty name.
as_table <- function(data) {
  if (length(dim(data)) > 2 || !(is.atomic(data) || is.data.frame(data) || (is.list(data) && !is.object(data)))) {
    refuse("expected a data frame, a matrix, a vector or the path of a file, not ", class(data)[1])
  }
  if (is.matrix(data)) {
    rows <- rownames(data)
    columns <- matrix_columns(data)
  } else if (is.list(data)) {
    rows <- if (is.data.frame(data) && .row_names_info(data) > 0) attr(data, "row.names")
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
  as.list(columns)
}

# The units' identifiers as Rust gives them, beside the values that they had in the user's column.
identifiers <- function(reply, table) {
  if (length(reply$id_column) == 0) return(NULL)
  column <- table[[reply$id_column]]
  # Without its package, such a column would lose its class when subset, and print as tiny doubles.
  if (inherits(column, "integer64") && !requireNamespace("bit64", quietly = TRUE)) return(NULL)
  list(column = names(table)[reply$id_column], keys = reply$tables$units$id, values = unname(column[reply$id_rows]))
}

with_identifiers <- function(columns, ids) {
  at <- match(columns[["id"]], ids$keys)
  if (length(at) > 0 && !anyNA(at)) columns[["id"]] <- ids$values[at]
  columns
}
