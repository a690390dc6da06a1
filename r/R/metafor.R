# The calls that users of metafor::rma() type: `yi, vi = vi` and `yi ~ x, vi = vi`, with or without data.
with_effects_habits <- function(call, named) {
  typed <- call$typed
  is_given <- function(name) !is.null(typed[[name]]$value)
  is_bare_vector <- is_vector(call$options$data)
  # After the estimates, rma() takes variances, and this function standard errors.
  if ((is_bare_vector && is_given("estimate")) || (!"se" %in% named && !is_settled(typed$se))) {
    refuse("say whether those are standard errors or variances: give them as se = or as vi =")
  }
  if (is_bare_vector) {
    values <- call$options$data
    typed$estimate <- as_typed(values, emptyenv())
    if (!is_given("id") && !is.null(names(values))) typed$id <- as_typed(names(values), emptyenv())
    call$options["data"] <- list(NULL)
  }
  formula <- typed$estimate$formula
  if (length(formula) == 3) {
    typed$estimate$formula <- NULL
    if (!identical(formula[[3]], 1)) {
      if (!is.null(call$options[["covariates"]])) refuse("give the covariates in the formula or as covariates =, not both")
      call$options$covariates <- formula[-2]
    }
  }
  if (!"estimate" %in% named && !is_given("events") && (is_given("trials") || is_given("exposure"))) {
    typed[c("estimate", "events")] <- typed[c("events", "estimate")]
  }
  list(options = call$options, typed = typed)
}

# escalc() records which columns it made, and the studies' labels. The counts beside them are not the data.
with_escalc <- function(options, data) {
  made <- c(attr(data, "yi.names")[1], attr(data, "vi.names")[1])
  if (length(made) < 2 || !all(made %in% names(data)) || !is.null(options[["measure"]])) return(options)
  if (is.null(options[["estimate"]]) && is.null(options[["events"]])) options$estimate <- made[1]
  is_own <- identical(options[["estimate"]], made[1])
  if (is_own && is.null(options[["se"]]) && is.null(options[["vi"]])) options$vi <- made[2]
  labels <- attr(data[[made[1]]], "slab")
  if (!is.null(options[["id"]]) || is.null(labels) || anyDuplicated(labels)) return(options)
  if (labels_match(data, made[1])) {
    options$data <- c(list(slab = labels), options$data[names(options$data) != "slab"])
    options$id <- "slab"
  } else {
    caution("The labels from escalc() were not used, since nothing shows that they are still in the order of the rows. ",
            "Give them as id =, or name a column with it.")
  }
  options
}

# The labels and the sample sizes are attributes of the estimates, and sorting the rows can leave both behind. They
# are in step if the columns that agree with them, row by row, are enough to tell all the rows apart.
labels_match <- function(data, estimates) {
  labels <- attr(data[[estimates]], "slab")
  sizes <- attr(data[[estimates]], "ni")
  if (length(labels) != nrow(data)) return(FALSE)
  columns <- Filter(function(column) is.atomic(column) && is.null(dim(column)), as.list(data))
  words <- function(text) paste0(" ", trimws(gsub("[^[:alnum:]]+", " ", text)), " ")
  is_in_labels <- function(column) all(mapply(grepl, words(column), words(labels), MoreArgs = list(fixed = TRUE)))
  evidence <- Filter(is_in_labels, columns)
  if (length(sizes) == nrow(data) && is_sum_of(sizes, Filter(is.numeric, columns))) evidence <- c(evidence, list(sizes))
  length(evidence) > 0 && !anyDuplicated(do.call(paste, unname(evidence)))
}

# Whether one, two or four of the columns add up to the sizes, as a study's arms or cells do.
is_sum_of <- function(sizes, columns) {
  known <- !is.na(sizes)
  columns <- lapply(columns, function(column) as.double(column)[known])
  columns <- utils::head(Filter(function(column) isTRUE(all(column >= 0 & column <= sizes[known])), columns), 24)
  adds_up <- function(chosen) all(Reduce(`+`, columns[chosen]) == sizes[known])
  any_add_up <- function(count) any(utils::combn(length(columns), count, adds_up))
  any(known) && any(vapply(intersect(c(1, 2, 4), seq_along(columns)), any_add_up, TRUE))
}

# The data of a fitted rma(): its estimates, variances, labels and moderators.
with_rma <- function(options) {
  model <- options$data
  if (!identical(class(model), c("rma.uni", "rma")) || !is.null(model$weights)) {
    refuse("only a plain rma() fit can be refitted, and not one with weights, or of class ", class(model)[1],
           " other than rma.uni; give its data instead")
  }
  if (!model$intercept) refuse("the population holds an intercept, so refit the rma() with one")
  moderators <- matrix_columns(model$X.f)[-1]
  # Without its own slab, rma() takes the labels of escalc(), which may be out of step.
  is_labelled <- !is.null(model$call$slab) ||
    (inherits(model$data, "escalc") && labels_match(model$data, attr(model$data, "yi.names")[1]))
  if (!is_labelled && !model$slab.null) {
    caution("The studies are numbered, since nothing shows that the labels from escalc() are still in their order. ",
            "Give rma() the labels as slab =.")
  }
  studies <- list(slab = if (is_labelled) model$slab else model$ids, yi = as.vector(model$yi.f), vi = model$vi.f)
  options$data <- c(studies, moderators)
  if (length(moderators) > 0 && is.null(options[["covariates"]])) options$covariates <- sprintf("`%s`", names(moderators))
  c(options, list(id = "slab", estimate = "yi", vi = "vi"))
}
