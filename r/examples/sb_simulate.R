test <- sb_simulate(units = 200, shape = "skewed", reliability = 0.8, seed = 1)
test
head(test$truth)
