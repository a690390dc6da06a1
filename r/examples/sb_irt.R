lsat <- read.csv(system.file("extdata", "lsat7.csv", package = "stickbreak"))
fit <- sb_irt(lsat, seed = 1)
fit
head(fit$units)
