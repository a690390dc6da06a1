# metafor's side of bench/meta.py. usage: meta.R export FOLDER | fit FOLDER | conditional
suppressMessages(library(metafor))
arguments <- commandArgs(TRUE)

export <- function(folder) {
  for (name in data(package = "metadat")$results[, "Item"]) {
    if (!is.data.frame(get(name))) next
    write.csv(get(name), file.path(folder, paste0(sub("^dat[.]", "", name), ".csv")), row.names = FALSE)
  }
}

# Each file has an estimate, its standard error and its unit in every row.
centre <- function(file) {
  rows <- read.csv(file)
  rows$row <- seq_len(nrow(rows))
  fit <- if (anyDuplicated(rows$unit)) {
    rma.mv(rows$estimate, rows$se^2, random = ~ 1 | unit / row, data = rows, sparse = TRUE)
  } else {
    rma(rows$estimate, sei = rows$se, control = list(stepadj = 0.5, maxiter = 1000))
  }
  c(fit$b[1], fit$se)
}

fit <- function(folder) {
  files <- list.files(folder, full.names = TRUE)
  centres <- lapply(files, function(file) suppressWarnings(centre(file)))
  cat(jsonlite::toJSON(setNames(centres, sub("[.]csv$", "", basename(files))), digits = NA))
}

conditional <- function() {
  bcg <- metadat::dat.bcg
  time <- system.time(
    rma.glmm(measure = "OR", ai = bcg$tpos, bi = bcg$tneg, ci = bcg$cpos, di = bcg$cneg, model = "CM.EL")
  )
  cat(jsonlite::toJSON(list(cpu = sum(time[1:2])), auto_unbox = TRUE))
}

switch(arguments[1], export = export(arguments[2]), fit = fit(arguments[2]), conditional = conditional())
