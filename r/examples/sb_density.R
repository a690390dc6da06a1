fit <- sb_density(precip[1:40], seed = 1)
head(fit$density)
