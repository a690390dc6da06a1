example <- function(name) read.csv(system.file("extdata", name, package = "stickbreak"))

# A run too short to converge, for tests of what goes in.
quick <- function(data, ..., with = sb_irt) {
  suppressWarnings(with(data, ..., seed = 3, chains = 1, draws = 10), classes = "stickbreak_warning")
}

draws <- function(...) unname(as.matrix(quick(...)$draws))

answers <- example("bimodal_simulated.csv")[1:150, 1:9]
scored <- as.matrix(answers[-1], rownames.force = FALSE)
fit <- sb_irt(answers, seed = 1)
