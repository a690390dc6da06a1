# Sets Stickbreak's scores from known items, and its fits of a mixed test and a rating scale, beside mirt's.
# Rscript bank.R STICKBREAK PART [DATA.csv], where PART is
#   fixed     scores, score table and information at known items of five models, in mirt's own table
#   speed     the CPU seconds to score a million people, or $PEOPLE, on 25 items
#   mixed     3PL and GPCM items on DATA.csv, whose columns are all items. Binary items named after it cannot be guessed
#   rating    the rating scale model on DATA.csv, likewise
suppressMessages(library(mirt))
args <- commandArgs(TRUE)
binary <- normalizePath(args[1])
given <- if (length(args) > 2) read.csv(args[3], check.names = FALSE)
setwd(tempdir())
set.seed(1)
run <- function(...) stopifnot(system2(binary, shQuote(c(...)), stdout = FALSE, stderr = FALSE) == 0)
gap <- function(name, ours, theirs) {
  cat(sprintf("%-28s largest difference %.1e\n", name, max(abs(ours - theirs), na.rm = TRUE)))
}
cpu <- function(work) sum(system.time(work)[c(1, 2, 4, 5)])
fitted <- function(...) suppressMessages(mirt(..., verbose = FALSE, technical = list(NCYCLES = 5000)))

fixed <- function() {
  types <- rep(c("2PL", "3PL", "gpcm", "graded"), 3)
  steps <- function(type) switch(type, gpcm = c(0, rnorm(3)), graded = c(sort(rnorm(3, 0, 1.5), TRUE), NA), c(rnorm(1), NA, NA, NA))
  answers <- simdata(matrix(exp(rnorm(12, 0.3, 0.3))), t(sapply(types, steps)), 3000, types, guess = 0.2 * (types == "3PL"))
  model <- fitted(answers, 1, types, TOL = 0.01)
  write.csv(coef(model, simplify = TRUE)$items, "bank.csv")
  answers <- rbind(answers[1:300, ], 0, apply(answers, 2, max))
  answers[cbind(1:150, sample(12, 150, TRUE))] <- NA
  write.csv(answers, "people.csv", row.names = FALSE)
  run("score", "bank.csv", "people.csv", "--out", "ours.csv", "--score-table", "table.csv")
  ours <- read.csv("ours.csv")
  scores <- function(...) fscores(model, response.pattern = answers, quadpts = 201, theta_lim = c(-9, 9), ...)
  means <- scores()
  gap("posterior mean", ours$pm, means[, "F1"])
  gap("posterior SD", ours$sd, means[, "SE_F1"])
  gap("weighted likelihood", ours$wle, scores(method = "WLE")[, "F1"])
  totals <- fscores(model, method = "EAPsum", full.scores = FALSE, quadpts = 201, theta_lim = c(-9, 9), verbose = FALSE)
  table <- subset(read.csv("table.csv"), booklet == 1)
  gap("score table, mean", table$pm, totals$F1)
  gap("score table, SD", table$sd, totals$SE_F1)
  write.csv(data.frame(item = colnames(answers), model = sub("graded", "grm", types)), "models.csv", row.names = FALSE)
  run("irt", "people.csv", "--model", "models.csv", "--anchor", "bank.csv", "--population", "normal", "--out", "run")
  whole <- subset(read.csv("run/information.csv"), booklet == 1)
  gap("test information", whole$information, testinfo(model, matrix(whole$theta)))
  each <- read.csv("run/item_information.csv")
  gap("item information", each$information, c(testinfo(model, matrix(whole$theta), individual = TRUE)))
  written <- read.csv("run/items_mirt.csv", row.names = 1)
  theirs <- coef(model, simplify = TRUE)$items
  gap("items in mirt's form", as.matrix(written[colnames(theirs)]), theirs)
}

speed <- function() {
  answers <- simdata(matrix(exp(rnorm(25, 0.2, 0.3))), matrix(rnorm(25)), as.numeric(Sys.getenv("PEOPLE", 1e6)), "2PL")
  model <- fitted(answers[1:5000, ], 1, "2PL")
  write.csv(coef(model, simplify = TRUE)$items, "bank.csv")
  write.csv(answers, "people.csv", row.names = FALSE)
  cat("Stickbreak, with reading and writing:", cpu(run("score", "bank.csv", "people.csv", "--out", "ours.csv")), "s\n")
  cat("fscores alone:", cpu(theirs <- fscores(model, response.pattern = answers)), "s\n")
  gap("posterior mean", read.csv("ours.csv")$pm, theirs[, "F1"])
}

# The posterior mode is not the mean, so a difference is given in posterior standard deviations too.
agreement <- function(ours, name, theirs) {
  apart <- abs(ours[[name]] - theirs)
  cat(sprintf("%-16s largest difference %.3f, or %.2f posterior SDs\n", name, max(apart, na.rm = TRUE),
              max(apart / ours[[paste0(name, "_sd")]], na.rm = TRUE)))
}

mixed <- function() {
  is_guessed <- sapply(given, max) == 1 & !names(given) %in% args[-(1:3)]
  places <- function(chosen) paste(which(chosen), collapse = ", ")
  priors <- sprintf("F = 1-%d\nPRIOR = (1-%d, a1, lnorm, 0.5, 1), (%s, g, expbeta, 4, 12)", ncol(given), ncol(given), places(is_guessed))
  theirs <- as.data.frame(coef(fitted(given, mirt.model(priors), ifelse(is_guessed, "3PL", "gpcm"), quadpts = 121),
                               IRTpars = TRUE, simplify = TRUE)$items)
  write.csv(given, "people.csv", row.names = FALSE)
  run("irt", "people.csv", "--model", paste0("gpcm,3pl:", paste(names(given)[is_guessed], collapse = ",")), "--seed", 1,
      "--population", "normal", "--identify", "ability", "--slope-prior", "0.5,1", "--difficulty-prior", "0,100", "--out", "run")
  ours <- read.csv("run/items.csv")
  agreement(ours, "discrimination", theirs$a)
  agreement(ours, "threshold_1", ifelse(is.na(theirs$b1), theirs$b, theirs$b1))
  agreement(ours, "threshold_2", theirs$b2)
  agreement(ours, "guessing", theirs$g)
}

rating <- function() {
  model <- fitted(given, 1, "rsm", quadpts = 121)
  theirs <- coef(model, simplify = TRUE)
  thresholds <- theirs$items[, c("b1", "b2")] - theirs$items[, "c"]
  write.csv(given, "people.csv", row.names = FALSE)
  run("irt", "people.csv", "--model", "rsm", "--population", "normal", "--seed", 1, "--out", "run")
  ours <- read.csv("run/items.csv")
  for (step in 1:2) agreement(ours, paste0("threshold_", step), thresholds[, step] - mean(thresholds))
  summary <- read.csv("run/summary.csv", row.names = 1)
  cat("population SD", summary["population_sd", "mean"], "against", sqrt(theirs$cov), "\n")
}

match.fun(args[2])()
