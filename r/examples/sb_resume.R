fit <- sb_irt(sb_simulate(units = 100, items = 8, seed = 1)$data, seed = 1)
sb_resume(fit)$draws_per_chain
