test <- sb_simulate(units = 105, items = 8, seed = 1)$data
fit <- sb_irt(test[1:100, ], seed = 1)
sb_score(fit, test[101:105, ])
