# Sets Stickbreak's infit and outfit under the Rasch model beside those of TAM's msq.itemfit.
# Rscript infit.R STICKBREAK DATA.csv, whose columns are all items.
suppressMessages(library(TAM))
args <- commandArgs(TRUE)
out <- file.path(tempdir(), "run")
stopifnot(system2(args[1], shQuote(c("irt", args[2], "--population", "normal", "--seed", 1, "--out", out)), stdout = FALSE) == 0)
ours <- read.csv(file.path(out, "items.csv"))
answers <- read.csv(args[2])
theirs <- msq.itemfit(tam.mml(answers, verbose = FALSE))$itemfit
rest <- sapply(answers, function(own) cor(own, rowSums(answers) - own))
cat(sprintf("Largest differences: infit %.4f, outfit %.4f, item-rest correlation %.1e\n", max(abs(ours$infit - theirs$Infit)),
            max(abs(ours$outfit - theirs$Outfit)), max(abs(ours$item_rest - rest))))
