# The page costs more than the prior, so the request is kept until the page is wanted.
run_prior <- function(command, options) {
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
