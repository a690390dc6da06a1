fit <- sb_irt(sb_simulate(units = 100, items = 8, seed = 1)$data, seed = 1)
head(sb_summary(fit, cut = 1, plausible_values = 3)$units)
