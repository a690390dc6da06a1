fit <- sb_mixed(extra ~ group + (1 | ID), sleep, seed = 1)
cbind(estimate = coef(fit), confint(fit))
