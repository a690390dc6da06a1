plan <- list(
  seed = 1, replications = 2,
  design = list(units = 50, items = 10, shape = c("normal", "bimodal")),
  priors = list(normal = list(population = "normal"), dp = list(clusters = 3))
)
sb_study(plan)
