# The peers of `stickbreak mixed`. Prints one JSON object.
# Rscript mixed.R lme4 DATA.csv FORMULA FAMILY
# Rscript mixed.R nimble DATA.csv FORMULA SHAPE RATE ITERATIONS SEED
# NIMBLE gets a logistic model whose intercept is a Dirichlet-process mixture under --base=-3,16,2,8, with
# --coefficient-prior 0,25, its default samplers and one chain.
args <- commandArgs(TRUE)
table <- read.csv(args[2], stringsAsFactors = TRUE)
formula <- as.formula(args[3])
cpu <- function() sum(proc.time()[c(1, 2, 4, 5)])

by_lme4 <- function(family) {
  fit_once <- function() {
    if (family == "gaussian") lme4::lmer(formula, table) else lme4::glmer(formula, table, family, nAGQ = 25)
  }
  # The first call also loads code, which is left out.
  fixed <- coef(summary(fit_once()))
  started <- cpu()
  fit_once()
  list(cpu_s = cpu() - started, estimate = unname(fixed[, 1]), se = unname(fixed[, 2]), term = rownames(fixed))
}

by_nimble <- function(shape, rate, iterations, seed) {
  suppressMessages(library(nimble))
  nimbleOptions(verbose = FALSE)
  set.seed(seed)
  design <- scale(model.matrix(lme4::nobars(formula), table)[, -1], scale = FALSE)
  who <- as.integer(factor(table[[all.vars(lme4::findbars(formula)[[1]])]]))
  code <- nimbleCode({
    alpha ~ dgamma(shape, rate)
    label[1:units] ~ dCRP(alpha, size = units)
    for (k in 1:50) {
      centre[k] ~ dnorm(-3, var = 16)
      spread[k] ~ dinvgamma(2, 8)
    }
    for (p in 1:units) theta[p] ~ dnorm(centre[label[p]], var = spread[label[p]])
    for (j in 1:terms) beta[j] ~ dnorm(0, var = 25)
    for (n in 1:rows) y[n] ~ dbern(expit(theta[who[n]] + inprod(design[n, 1:terms], beta[1:terms])))
  })
  units <- max(who)
  constants <- list(
    shape = shape, rate = rate, units = units, terms = ncol(design), rows = nrow(design), who = who, design = design
  )
  inits <- list(
    alpha = 1, label = rep(1, units), centre = rep(-3, 50), spread = rep(8, 50), theta = rep(-3, units),
    beta = rep(0, ncol(design))
  )
  model <- nimbleModel(code, constants, list(y = table[[all.vars(formula)[1]]]), inits)
  chain <- compileNimble(model, chain = buildMCMC(model, monitors = c("alpha", "label", "beta")))$chain
  started <- cpu()
  kept <- runMCMC(chain, iterations, nburnin = iterations %/% 10, progressBar = FALSE)
  spent <- cpu() - started
  sizes <- apply(kept[, startsWith(colnames(kept), "label")], 1, tabulate, nbins = 50)
  draws <- cbind(
    kept[, !startsWith(colnames(kept), "label")],
    clusters = colSums(sizes > 0), largest_share = apply(sizes, 2, max) / units
  )
  ess <- apply(draws, 2, posterior::ess_bulk)
  list(cpu_s = spent, worst_ess_per_cpu_s = min(ess) / spent, mean = as.list(colMeans(draws)), ess = as.list(ess))
}

found <- if (args[1] == "lme4") by_lme4(args[4]) else do.call(by_nimble, as.list(as.numeric(args[4:7])))
cat(jsonlite::toJSON(found, auto_unbox = TRUE, digits = 6), "\n")
