fit <- sb_irt(sb_simulate(units = 100, items = 8, seed = 1)$data, seed = 1)
sb_sensitivity(fit, versus = list(c(1, 1), c(1, 10)))
