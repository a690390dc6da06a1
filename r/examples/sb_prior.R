sb_prior(50, alpha_prior = c(1, 1))
sb_prior(500, alpha = 2)$weights$p_largest
