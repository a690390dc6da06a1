# mirt's point estimates of a test, as the peer of a whole fit.
# Rscript mirt.R ITEMTYPE DATA.csv DENSITY, where DENSITY is empiricalhist or Gaussian. Prints one JSON object.
# The seconds cover the fit and the scores; starting R and reading the file are left out.
suppressMessages(library(mirt))
args <- commandArgs(TRUE)
responses <- read.csv(args[2], check.names = FALSE)
responses$id <- NULL
cpu <- function() sum(proc.time()[c(1, 2, 4, 5)])

started <- cpu()
fit <- suppressMessages(suppressWarnings(mirt(responses, 1, args[1], dentype = args[3], verbose = FALSE)))
scores <- fscores(fit, use_dentype_estimate = args[3] != "Gaussian")
seconds <- cpu() - started

parameters <- coef(fit, IRTpars = TRUE, simplify = TRUE)
cat(jsonlite::toJSON(list(cpu_s = seconds, items = as.data.frame(parameters$items)), auto_unbox = TRUE, digits = 8), "\n")
